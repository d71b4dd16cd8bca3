// The probe for the `word` predictor at depth 1. Every event prefetches. A
// transition that the code spells out always hits or always misses, so it is
// only counted. At any other, the prediction is compared with what follows.

#ifndef FORTHSIGHT_REPLAY_WORD_PROBE_H_
#define FORTHSIGHT_REPLAY_WORD_PROBE_H_

#include <cstdint>
#include <memory>

#include "vm/engine/cell.h"
#include "vm/engine/engine.h"
#include "vm/engine/machine.h"
#include "vm/engine/probe.h"

namespace forthsight::replay {

// The rows have no initialisers, so that a table of them is committed only as
// it is used.

// A predicted word's dictionary entry and code. With no prediction, both point
// at a row: a prefetch of an unmapped address is slow.
struct Ahead {
  void Prefetch() const {
    __builtin_prefetch(entry);
    __builtin_prefetch(code);
  }

  const void* entry;
  const void* code;
};

struct SiteRow {
  // The transitions to the next instruction, and to the destination.
  uint64_t passes;
  uint64_t jumps;
  // That of the site's word, to save looking it up.
  Ahead ahead;
};

struct WordRow {
  // All other transitions out of the word, and those to the predicted one.
  uint64_t transitions;
  uint64_t hits;
  vm::WordId predicted;
  Ahead ahead;
};

struct WordProbe {
  struct Hot : vm::NoProbe::Hot {
    void Event(const vm::Instruction* at) const { RowOf(at).ahead.Prefetch(); }
    void Pass(const vm::Instruction* from) const { ++RowOf(from).passes; }
    void Jump(const vm::Instruction* from) const { ++RowOf(from).jumps; }

    void Depart(const vm::Instruction* from) { last = vm::InfoOf(from).word; }
    void Target(vm::WordId word) {
      Count(word);
      last = word;
      words[Index(word)].ahead.Prefetch();
    }
    void Arrive(const vm::Instruction* to) const {
      const vm::WordId word = vm::InfoOf(to).word;
      if (word != vm::kNoWord) Count(word);
    }

    void Count(vm::WordId next) const {
      // Counting at an address chosen by the comparison would be one increment,
      // but is slower: later loads wait for that address.
      WordRow& row = words[Index(last)];
      ++row.transitions;
      row.hits += next == row.predicted ? 1 : 0;
    }

    // A row's address is one machine instruction away from its instruction's.
    static uintptr_t Scaled(const vm::Instruction* instruction) {
      static_assert(sizeof(SiteRow) == 2 * sizeof(vm::Instruction));
      return 2 * reinterpret_cast<uintptr_t>(instruction);
    }
    void SetSites(SiteRow* rows, const vm::Instruction* code) {
      sites = reinterpret_cast<uintptr_t>(rows) - Scaled(code);
    }
    SiteRow& RowOf(const vm::Instruction* instruction) const {
      return *reinterpret_cast<SiteRow*>(sites + Scaled(instruction));
    }

    WordRow* words = nullptr;
    // The last event, from a Depart until the next Arrive.
    vm::WordId last{};
    uintptr_t sites = 0;
  };

  Hot Load() const { return hot; }
  void Store(const Hot& stored) { hot = stored; }

  Hot hot;
};

std::unique_ptr<vm::Engine> MakeWordEngine(WordProbe* probe);

}  // namespace forthsight::replay

#endif  // FORTHSIGHT_REPLAY_WORD_PROBE_H_
