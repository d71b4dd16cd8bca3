// The part of Entries that gives each word its gate for indirect calls.

#include "jit/runtime/entries.h"

namespace forthsight::jit {

// Inlined in a helper, the passes would take room on the host's stack at each
// level of nested EVALUATEs.
[[gnu::noinline]] const Gate* Entries::GateOf(vm::WordId word,
                                              vm::SiteId caller) {
  const Gate*& gate = word_gates_[Index(word)].gate;
  if (gate == nullptr) gate = FamilyGate(word);
  if (gate == nullptr) gate = MakeGate(word, caller);
  return gate;
}

// The word's kin get the gate too, unless they have their own.
const Gate* Entries::FamilyGate(vm::WordId word) {
  Family* family = families_.Of(word);
  if (family == nullptr || family->size < options_.patience) return nullptr;
  Entry& entry = shared_
                     .try_emplace(family->model, Entry{{stubs_.compile},
                                                       family->model,
                                                       EntryKind::kFamily})
                     .first->second;
  if (entry.refused || (!HasCode(entry) && !Compile(entry))) return nullptr;
  for (const auto [member, number] : family->newcomers) {
    WordGate& row = word_gates_[Index(member)];
    row = {row.gate != nullptr ? row.gate : &entry, number};
  }
  family->newcomers.clear();
  if (word_gates_[Index(word)].gate != &entry) return nullptr;
  entry.operand = Index(word);
  return &entry;
}

const Gate* Entries::MakeGate(vm::WordId word, vm::SiteId caller) {
  const vm::Action action = vm_.dictionary().ActionOf(word);
  if ((action.op == vm::Op::kHost &&
       vm_.dictionary()[word].direct == nullptr) ||
      vm_.dictionary().ActionMayChange(word)) {
    return nullptr;
  }
  if (Traits(action.op).flow != vm::Flow::kCall) {
    Entry& entry =
        primitives_
            .try_emplace(
                word,
                Entry{{stubs_.compile}, caller, EntryKind::kPrimitive, word})
            .first->second;
    if (!HasCode(entry) &&
        (!budget_.Allows(++entry.visits, options_.patience) || !Compile(entry)))
      return nullptr;
    return entry.refused ? nullptr : &entry;
  }
  const Entry* entry = At(machine_.Destination(action));
  if (action.op == vm::Op::kCall) return entry;
  return &pushers_.emplace_back(
      Gate{{stubs_.push_then_next}, vm::PackedAddress(action.operand), entry});
}

}  // namespace forthsight::jit
