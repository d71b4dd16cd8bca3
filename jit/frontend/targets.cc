#include "jit/frontend/targets.h"

#include "vm/vm.h"

namespace forthsight::jit {
namespace {

constexpr size_t kMostTargets = 24;
// Of the calls that the guards before it let through.
constexpr double kLeastShareOfTheRest = 0.03;
// Once it has been wrong.
constexpr double kShareOfAGuess = 0.9;

}  // namespace

vm::WordId NamedAfter(vm::Vm& vm, vm::Action action, vm::WordId named) {
  if (action.op == vm::Op::kLiteral) {
    const vm::WordId word =
        vm.dictionary().Executable(vm::Signed(action.operand));
    return word != vm::kNoWord ? word : named;
  }
  const bool puts_away =
      action.op == vm::Op::kStoreAt || action.op == vm::Op::kComma;
  return puts_away ? vm::kNoWord : named;
}

std::vector<Target> LikelyTargets(vm::Vm& vm, Advice& advice, vm::SiteId site,
                                  vm::WordId named) {
  const vm::Action action = vm.machine().ActionAt(site);
  const SiteAdvice& own = advice.At(site);
  const double share = own.unusual ? kShareOfAGuess : 1;
  if (action.op != vm::Op::kExecute || own.unusual) named = vm::kNoWord;
  if (own.targets.empty()) {
    if (action.op == vm::Op::kDefer) {
      named = vm.dictionary().Executable(vm.memory().Fetch(action.operand));
    }
    return {{named, share}};
  }

  std::vector<Target> targets;
  double rest = own.executions;
  for (const profile::TargetHeat& trained : own.targets) {
    const auto count = static_cast<double>(trained.heat);
    const Target target = {advice.WordOf(trained.word), count / own.executions,
                           count};
    // The counts are those of all the callers together, and this is one's own.
    if (named != vm::kNoWord && target.word == named)
      return {{named, 1, count}};
    if (targets.size() < kMostTargets && count >= kLeastShareOfTheRest * rest) {
      targets.push_back(target);
      rest -= count;
    }
    if (targets.size() >= kMostTargets && named == vm::kNoWord) break;
  }
  return targets;
}

}  // namespace forthsight::jit
