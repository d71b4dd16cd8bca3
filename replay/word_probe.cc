#include "replay/word_probe.h"

#include "vm/engine/threaded_engine.h"

namespace forthsight::replay {

std::unique_ptr<vm::Engine> MakeWordEngine(WordProbe* probe) {
  return std::make_unique<vm::ThreadedEngine<WordProbe>>(probe);
}

}  // namespace forthsight::replay
