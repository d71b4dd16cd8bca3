#include "jit/runtime/families.h"

#include <algorithm>

#include "jit/frontend/steps.h"

namespace forthsight::jit {
namespace {

// Its operand, in a form that another definition can have too.
vm::UCell SharedOperand(vm::Machine& machine, vm::SiteId site) {
  const vm::Action action = machine.ActionAt(site);
  if (HasDestination(action.op))
    return Index(machine.Destination(action)) - Index(site);
  return action.op == vm::Op::kLiteral ? 0 : action.operand;
}

bool Resembles(vm::Machine& machine, const vm::Definition& definition,
               vm::SiteId model) {
  const vm::CodeId code = machine.info()[Index(model)].code;
  for (vm::SiteId site = definition.first; site != definition.end;
       site = site + 1, model = model + 1) {
    const vm::SiteInfo& info = machine.info()[Index(model)];
    if (info.code != code || info.op != machine.info()[Index(site)].op ||
        info.op == vm::Op::kHost ||
        SharedOperand(machine, site) != SharedOperand(machine, model))
      return false;
  }
  return true;
}

}  // namespace

bool IsBrief(vm::Machine& machine, vm::SiteId first, vm::SiteId end) {
  constexpr uint32_t kLongest = 16;
  return Index(end) - Index(first) <= kLongest &&
         std::none_of(
             machine.info() + Index(first), machine.info() + Index(end),
             [](const vm::SiteInfo& info) {
               const vm::Flow flow = Traits(info.op).flow;
               return info.loop_head || flow == vm::Flow::kCall ||
                      flow == vm::Flow::kIndirect || info.op == vm::Op::kCatch;
             });
}

// Definitions are taken in order, since that is how they lie in memory.
Family* Families::Of(vm::WordId word) {
  for (; definitions_seen_ < vm_.code().size(); ++definitions_seen_)
    Add(vm_.code()[vm::CodeId{definitions_seen_}]);
  const vm::CodeId code = vm_.dictionary()[word].code;
  if (code == vm::kNoCode) return nullptr;
  const auto found = by_hash_.find(vm_.code()[code].body_hash);
  return found != by_hash_.end() &&
                 Resembles(vm_.machine(), vm_.code()[code], found->second.model)
             ? &found->second
             : nullptr;
}

void Families::Add(const vm::Definition& definition) {
  vm::Machine& machine = vm_.machine();
  if (!IsBrief(machine, definition.first, definition.end)) return;
  if (by_hash_.size() == room_) {
    absl::erase_if(by_hash_,
                   [](const auto& each) { return each.second.size <= 1; });
    room_ = std::max(kLeastRoom, 2 * by_hash_.size());
  }
  Family& family =
      by_hash_.try_emplace(definition.body_hash, Family{definition.first})
          .first->second;
  if (!Resembles(machine, definition, family.model)) return;
  ++family.size;
  family.newcomers.push_back(
      {definition.word,
       machine.ActionAt(FirstNumber(vm_, definition.first)).operand});
}

}  // namespace forthsight::jit
