// A running program as its profile knows it: which words and sites are the
// profile's, and where in the VM a predicted word is to be prefetched from.

#ifndef FORTHSIGHT_REPLAY_BOUND_PROGRAM_H_
#define FORTHSIGHT_REPLAY_BOUND_PROGRAM_H_

#include <functional>
#include <vector>

#include "profile/binding.h"
#include "profile/event.h"
#include "profile/profile.h"
#include "vm/engine/cell.h"
#include "vm/engine/ops.h"
#include "vm/vm.h"

namespace forthsight::replay {

// What running a word reads first. It is empty until the word is defined.
struct Whereabouts {
  // Its action, in the dictionary.
  const void* entry = nullptr;
  // A definition's instructions, a primitive's machine code, or the function of
  // a word written in C++.
  const void* code = nullptr;
  vm::WordId word = vm::kNoWord;
};

class BoundProgram {
 public:
  // `on_move` hears of each word whose whereabouts change.
  BoundProgram(const profile::Profile& profile, vm::Vm& vm,
               std::function<void(profile::WordId)> on_move = nullptr);

  // For vm::Observer's OnWord, OnCode and OnAction.
  profile::WordId BindWord(vm::WordId word);
  void BindCode(vm::CodeId code);
  void UpdateAction(vm::WordId word);

  const profile::Binding& binding() const { return binding_; }
  const Whereabouts& Where(profile::WordId word) const {
    return whereabouts_[Index(word)];
  }

  // The kind of decision that follows `word` when it runs as `op`.
  profile::Decision DecisionOf(vm::WordId word, vm::Op op) const {
    const vm::Flow flow = vm::Traits(op).flow;
    if (flow == vm::Flow::kBranch) return profile::Decision::kBranch;
    return flow == vm::Flow::kIndirect || word == catch_
               ? profile::Decision::kIndirect
               : profile::Decision::kNone;
  }

 private:
  void Move(vm::WordId word, const void* code);

  vm::Vm& vm_;
  profile::Binding binding_;
  std::function<void(profile::WordId)> on_move_;
  std::vector<Whereabouts> whereabouts_;
  vm::WordId catch_ = vm::kNoWord;
};

}  // namespace forthsight::replay

#endif  // FORTHSIGHT_REPLAY_BOUND_PROGRAM_H_
