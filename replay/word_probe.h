// The probe for the `word` predictor at depth 1. An event is one comparison,
// two additions and two prefetches, with no branch and no call.

#ifndef FORTHSIGHT_REPLAY_WORD_PROBE_H_
#define FORTHSIGHT_REPLAY_WORD_PROBE_H_

#include <cstdint>
#include <memory>

#include "vm/cell.h"
#include "vm/engine.h"
#include "vm/machine.h"
#include "vm/probe.h"

namespace forthsight::replay {

// One for each of the VM's words. It has no initialisers, so that a table of
// them is committed only as it is used.
struct WordRow {
  // The transitions out of the word, and those to the predicted one.
  uint64_t transitions;
  uint64_t hits;
  // The predicted word, with its dictionary entry and its code. With kNoWord,
  // both point at the row: a prefetch of an unmapped address is slow.
  vm::WordId predicted;
  const void* entry;
  const void* code;
};

struct WordProbe {
  // More registers would push the top of the data stack out to memory.
  struct Hot : vm::NoProbe::Hot {
    void Event(const vm::Instruction* instruction) {
      Target(vm::InfoOf(instruction).word);
    }
    void Target(vm::WordId word) {
      // Counting at an address chosen by the comparison would be one increment,
      // but is slower: later loads wait for that address.
      ++last->transitions;
      last->hits += word == last->predicted ? 1 : 0;
      last = rows + Index(word);
      __builtin_prefetch(last->entry);
      __builtin_prefetch(last->code);
    }

    WordRow* rows = nullptr;
    // That of the last event.
    WordRow* last = nullptr;
  };

  Hot Load() const { return hot; }
  void Store(const Hot& stored) { hot = stored; }

  Hot hot;
};

std::unique_ptr<vm::Engine> MakeWordEngine(WordProbe* probe);

}  // namespace forthsight::replay

#endif  // FORTHSIGHT_REPLAY_WORD_PROBE_H_
