// The engine with no probe.

#ifndef FORTHSIGHT_VM_ENGINE_PLAIN_ENGINE_H_
#define FORTHSIGHT_VM_ENGINE_PLAIN_ENGINE_H_

#include <memory>

#include "vm/engine/engine.h"

namespace forthsight::vm {

std::unique_ptr<Engine> MakePlainEngine();

}  // namespace forthsight::vm

#endif  // FORTHSIGHT_VM_ENGINE_PLAIN_ENGINE_H_
