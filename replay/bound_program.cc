#include "replay/bound_program.h"

#include <utility>

namespace forthsight::replay {

BoundProgram::BoundProgram(const profile::Profile& profile, vm::Vm& vm,
                           std::function<void(profile::WordId)> on_move)
    : vm_(vm),
      binding_(profile),
      on_move_(std::move(on_move)),
      whereabouts_(profile.words.size()) {}

profile::WordId BoundProgram::BindWord(vm::WordId word) {
  const std::string& key = vm_.dictionary()[word].key;
  if (key == "catch") catch_ = word;
  const profile::WordId bound = binding_.BindWord(Index(word), key);
  UpdateAction(word);
  return bound;
}

void BoundProgram::BindCode(vm::CodeId code) {
  const vm::Definition& definition = vm_.code()[code];
  const uint32_t first = Index(definition.first);
  const uint32_t end = Index(definition.end);
  binding_.BindCode(first, end - first, vm_.dictionary()[definition.word].key,
                    definition.body_hash);

  // Only an instruction tells where a primitive's machine code is.
  vm::Machine& machine = vm_.machine();
  for (uint32_t site = first; site < end; ++site) {
    const vm::WordId word = machine.info()[site].word;
    const profile::WordId bound = binding_.word(Index(word));
    if (bound != profile::kNoWord && Where(bound).code == Where(bound).entry) {
      Move(word, machine.code()[site].handler);
    }
  }
}

void BoundProgram::UpdateAction(vm::WordId word) {
  vm::Machine& machine = vm_.machine();
  const vm::Action& action = machine.actions()[Index(word)];
  if (action.op == vm::Op::kCall || action.op == vm::Op::kDoes) {
    Move(word, machine.code() + Index(machine.Destination(action)));
  } else if (action.op == vm::Op::kHost) {
    Move(word, &vm_.dictionary()[word].function);
  } else {
    Move(word, &action);
  }
}

void BoundProgram::Move(vm::WordId word, const void* code) {
  const profile::WordId bound = binding_.word(Index(word));
  if (bound == profile::kNoWord) return;
  whereabouts_[Index(bound)] = {vm_.machine().actions() + Index(word), code,
                                word};
  if (on_move_) on_move_(bound);
}

}  // namespace forthsight::replay
