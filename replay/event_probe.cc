#include "replay/event_probe.h"

#include "vm/engine/threaded_engine.h"

namespace forthsight::replay {

std::unique_ptr<vm::Engine> MakeEventEngine(EventProbe* probe) {
  return std::make_unique<vm::ThreadedEngine<EventProbe>>(probe);
}

}  // namespace forthsight::replay
