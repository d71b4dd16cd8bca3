// A built-in that machine code can call with its other values left in
// registers, since all that it does is declared. vm/words/direct.h makes them.

#ifndef FORTHSIGHT_VM_ENGINE_DIRECT_CALL_H_
#define FORTHSIGHT_VM_ENGINE_DIRECT_CALL_H_

#include <cstdint>
#include <memory>

#include "vm/engine/cell.h"
#include "vm/engine/ops.h"

namespace forthsight::vm {

class Vm;

// What a built-in does to Forth's memory. Only kPure cannot fail.
enum class Purity : uint8_t { kPure, kReads, kWrites };

struct DirectCall {
  // It has only data and float items.
  Effect effect;
  Purity purity;
  // Takes its inputs from `arguments` and leaves its outputs there, those of
  // the data stack first. False means that it has changed nothing, and
  // that the word's HostFunction must decide what is wrong.
  bool (*run)(Vm& vm, UCell* arguments, void* closure);
  std::shared_ptr<void> closure;
};

}  // namespace forthsight::vm

#endif  // FORTHSIGHT_VM_ENGINE_DIRECT_CALL_H_
