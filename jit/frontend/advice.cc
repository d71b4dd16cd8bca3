#include "jit/frontend/advice.h"

#include <algorithm>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "jit/ir/ir.h"
#include "vm/vm.h"

namespace forthsight::jit {
namespace {

using vm::Flow;
using vm::Op;
using vm::SiteId;

// Without a profile, each loop is taken to go round this many times.
constexpr double kGuessedRounds = 8;
// Training is often short. The real run is taken to have this many events.
constexpr double kLeastEvents = 4e8;
constexpr double kLargestScale = 6;
// A branch must have run this often for its unused side to count as cold.
constexpr double kRunsToTrust = 500;

// Whether it is the branch that leaves a BEGIN ... REPEAT loop.
bool IsWhile(vm::Machine& machine, SiteId site) {
  const vm::Action action = machine.ActionAt(site);
  if (action.op != Op::kIf) return false;
  const vm::Action last = machine.ActionAt(machine.Destination(action) + -1);
  return last.op == Op::kAgain && machine.Destination(last) <= site;
}

void MarkShortTest(vm::Machine& machine, DefinitionAdvice& advice,
                   SiteId head) {
  constexpr int kLongestTest = 8;
  for (SiteId site = head; site != head + kLongestTest; site = site + 1) {
    const Op op = machine.ActionAt(site).op;
    const bool is_while = IsWhile(machine, site);
    if ((!is_while && Traits(op).flow != Flow::kPlain) || op == Op::kHost ||
        op == Op::kCatch || op == Op::kTry || op == Op::kQuestionDup ||
        advice.at(site + 1).label)
      return;
    if (!is_while) continue;
    advice.at(head).copied_test = advice.at(site + 1).tested_body = true;
    return;
  }
}

// The items that the first instructions of a word reach, if no branch is taken.
int ItemsReached(vm::Machine& machine, SiteId site) {
  constexpr int kInstructions = 24;
  absl::InlinedVector<SiteId, 8> returns;
  int depth = 0;
  int reached = 0;
  for (int left = kInstructions; left > 0; --left) {
    const vm::Action action = machine.ActionAt(site);
    const vm::Effect& effect = Traits(action.op).effect;
    reached = std::max(reached, effect.in[vm::kDataStack] - depth);
    depth += effect.Growth(vm::kDataStack);
    const Flow flow = Traits(action.op).flow;
    site = site + 1;
    if (flow == Flow::kCall) {
      returns.push_back(std::exchange(site, machine.Destination(action)));
    } else if (flow == Flow::kReturn && !returns.empty()) {
      site = returns.back();
      returns.pop_back();
    } else if ((flow != Flow::kPlain && flow != Flow::kBranch) ||
               action.op == Op::kHost) {
      break;
    }
  }
  return reached;
}

}  // namespace

Advice::Advice(vm::Vm& vm, const profile::Profile* profile, ProfileUses uses)
    : vm_(vm), profile_(profile), uses_(uses) {
  if (profile == nullptr) return;
  map_.emplace(vm, *profile);
  scale_ = std::clamp(kLeastEvents / static_cast<double>(profile->events() + 1),
                      1.0, kLargestScale);
}

DefinitionAdvice& Advice::DefinitionAt(SiteId site) {
  const vm::CodeId code = vm_.machine().info()[Index(site)].code;
  if (Index(code) >= definitions_.size())
    definitions_.resize(vm_.code().size());
  std::unique_ptr<DefinitionAdvice>& advice = definitions_[Index(code)];
  if (!advice) advice = std::make_unique<DefinitionAdvice>(Gather(code));
  return *advice;
}

double Advice::MostEventsAt(SiteId site) const {
  const vm::CodeId code = vm_.machine().info()[Index(site)].code;
  return map_ ? static_cast<double>(map_->MostEventsOf(code)) : 0;
}

DefinitionAdvice Advice::Gather(vm::CodeId code) {
  const vm::Definition& definition = vm_.code()[code];
  DefinitionAdvice advice{definition.first};
  advice.sites.resize(Index(definition.end) - Index(definition.first));
  advice.profiled = Measure(code, advice);
  if (!advice.profiled) Guess(advice);
  // By a loop's head: whether one AGAIN alone closes it.
  absl::flat_hash_map<SiteId, bool> has_one_again;
  for (SiteId site = definition.first; site != definition.end;
       site = site + 1) {
    const vm::Action action = vm_.machine().ActionAt(site);
    if (!HasDestination(action.op) || action.op == Op::kCall) continue;
    const SiteAdvice& from = advice.at(site);
    SiteAdvice& to = advice.at(vm_.machine().Destination(action));
    to.label = true;
    if (ClosesLoop(action.op)) {
      const auto [loop, is_new] =
          has_one_again.try_emplace(vm_.machine().Destination(action));
      loop->second = is_new && action.op == Op::kAgain;
    }
    if (ClosesLoop(action.op) && advice.profiled) {
      to.repeats +=
          from.executions * (action.op == Op::kAgain ? 1 : from.taken);
    }
  }
  for (const auto& [head, simple] : has_one_again) {
    if (simple) MarkShortTest(vm_.machine(), advice, head);
  }
  return advice;
}

bool Advice::Measure(vm::CodeId code, DefinitionAdvice& advice) {
  const profile::Definition* trained =
      map_ ? map_->DefinitionOf(code) : nullptr;
  if (trained == nullptr) return false;
  profile::DefinitionHeat heat =
      profile::HeatOf(*profile_, *trained, advice.sites.size());
  advice.events = static_cast<double>(heat.events);
  advice.keep_cold_paths = !uses_.cold_paths;
  for (size_t i = 0; i < advice.sites.size(); ++i) {
    profile::InstructionHeat& from = heat.instructions[i];
    SiteAdvice& site = advice.sites[i];
    site.executions = static_cast<double>(from.executions);
    const auto decisions = static_cast<double>(from.taken + from.not_taken);
    site.taken =
        decisions > 0 ? static_cast<double>(from.taken) / decisions : 0.5;
    const bool closes_loop =
        ClosesLoop(vm_.machine().ActionAt(advice.first + vm::Signed(i)).op);
    if (!uses_.layout && !closes_loop && from.taken > 0 && from.not_taken > 0)
      site.taken = 0.5;
    if (uses_.targets) site.targets = std::move(from.targets);
  }
  return true;
}

void Advice::Guess(DefinitionAdvice& advice) {
  vm::Machine& machine = vm_.machine();
  const SiteId end = advice.first + vm::Signed(advice.sites.size());
  // The flow is spread as if no loop repeated, and then scaled by loop depth.
  std::vector<int> loops_opened(advice.sites.size() + 1);
  double flow = kGuessedCalls;
  for (SiteId at = advice.first; at != end; at = at + 1) {
    SiteAdvice& site = advice.at(at);
    const vm::Action action = machine.ActionAt(at);
    site.executions += flow;
    // Only DOES> code follows a return with no branch to it.
    flow = site.executions =
        site.executions > 0 ? site.executions : kGuessedCalls;
    const Flow kind = Traits(action.op).flow;
    if (ClosesLoop(action.op)) {
      site.taken = 1 - 1 / kGuessedRounds;
      ++loops_opened[Index(machine.Destination(action)) - Index(advice.first)];
      --loops_opened[Index(at) + 1 - Index(advice.first)];
    } else if (IsWhile(machine, at)) {
      site.taken = 1 / kGuessedRounds;
      advice.at(machine.Destination(action)).executions += flow;
      flow *= 1 - site.taken;
    } else if (kind == Flow::kBranch || kind == Flow::kJump) {
      const bool skips_loop =
          kind == Flow::kBranch && action.op != Op::kIf && action.op != Op::kOf;
      site.taken = kind == Flow::kJump ? 1 : skips_loop ? 0.1 : 0.5;
      advice.at(machine.Destination(action)).executions += flow * site.taken;
      flow *= 1 - site.taken;
    }
    if (kind == Flow::kJump || kind == Flow::kReturn) flow = 0;
  }
  double rounds = 1;
  int depth = 0;
  for (size_t i = 0; i < advice.sites.size(); ++i) {
    const double outside = rounds;
    depth += loops_opened[i];
    rounds = 1;
    for (int level = 0; level < std::min(depth, 4); ++level) {
      rounds *= kGuessedRounds;
    }
    SiteAdvice& site = advice.sites[i];
    site.repeats = site.executions * std::max(rounds - outside, 0.0);
    site.executions *= rounds;
  }
}

// A loop is never cold, nor is its end: that it did not start or stop in
// training tells more of that input's size than of the program.
bool Advice::IsCold(SiteId from, SiteId to) {
  DefinitionAdvice& advice = DefinitionAt(from);
  const auto closes_loop = [&](SiteId site) {
    return ClosesLoop(vm_.machine().ActionAt(site).op);
  };
  if (advice.keep_cold_paths || advice.at(from).executions < kRunsToTrust ||
      advice.at(to).executions > 0 || closes_loop(from))
    return false;
  const SiteId end = advice.first + vm::Signed(advice.sites.size());
  for (; to != end && advice.at(to).executions == 0; to = to + 1) {
    if (closes_loop(to)) return false;
  }
  return true;
}

int Advice::SizeFrom(SiteId entry) {
  const auto [known, is_new] = sizes_.try_emplace(entry, 0);
  if (!is_new) return known->second;
  DefinitionAdvice& advice = DefinitionAt(entry);
  const SiteId end = advice.first + vm::Signed(advice.sites.size());
  const vm::WordId does = vm::Compiler::WordOf(vm::Runtime::kDoes);
  for (SiteId site = entry; site != end; site = site + 1) {
    if (advice.at(site).executions > 0 || advice.at(entry).executions == 0) {
      ++known->second;
    }
    if (vm_.machine().info()[Index(site)].word == does) break;
  }
  return known->second;
}

int Advice::ItemsPassedTo(SiteId entry) {
  uint8_t& items = At(entry).items_passed;
  if (items == 0)
    items = std::clamp(ItemsReached(vm_.machine(), entry), 1, kMostItemsPassed);
  return items;
}

bool Advice::IsLeaf(SiteId entry) {
  const vm::SiteInfo* first = vm_.machine().info() + Index(entry);
  return std::none_of(first, first + SizeFrom(entry),
                      [](const vm::SiteInfo& info) {
                        return Traits(info.op).flow == Flow::kCall ||
                               Traits(info.op).flow == Flow::kIndirect;
                      });
}

}  // namespace forthsight::jit
