// The probe for the `word` predictor at depth 1. An event is one comparison,
// one increment and two prefetches, with no branch and no call.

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
  // The transitions out of the word: to any other word, and to the predicted.
  uint64_t transitions[2];
  // The predicted word's dictionary entry and code. With no such word, both
  // point at the row: a prefetch of an unmapped address is slow.
  const void* entry;
  const void* code;
};

struct WordProbe {
  struct Hot : vm::NoProbe::Hot {
    void Event(const vm::Instruction* instruction) {
      Target(vm::InfoOf(instruction).word);
    }
    void Target(vm::WordId word) {
      ++last->transitions[entries + Index(word) == expected ? 1 : 0];
      last = rows + Index(word);
      expected = last->entry;
      __builtin_prefetch(expected);
      __builtin_prefetch(last->code);
    }

    const vm::Action* entries = nullptr;
    WordRow* rows = nullptr;
    // The last event's row, and the entry that it predicted.
    WordRow* last = nullptr;
    const void* expected = nullptr;
  };

  // The predicted word may have been defined since the last event.
  Hot Load() const { return {{}, entries, rows, last, last->entry}; }
  void Store(const Hot& hot) { last = hot.last; }

  const vm::Action* entries = nullptr;
  WordRow* rows = nullptr;
  WordRow* last = nullptr;
};

std::unique_ptr<vm::Engine> MakeWordEngine(WordProbe* probe);

}  // namespace forthsight::replay

#endif  // FORTHSIGHT_REPLAY_WORD_PROBE_H_
