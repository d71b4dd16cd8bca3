#include "vm/engine/plain_engine.h"

#include "vm/engine/probe.h"
#include "vm/engine/threaded_engine.h"

namespace forthsight::vm {

std::unique_ptr<Engine> MakePlainEngine() {
  static NoProbe stateless;
  return std::make_unique<ThreadedEngine<NoProbe>>(&stateless);
}

}  // namespace forthsight::vm
