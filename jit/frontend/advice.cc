#include "jit/frontend/advice.h"

#include <algorithm>
#include <optional>

#include "profile/definition_heat.h"
#include "vm/vm.h"

namespace forthsight::jit {
namespace {

using vm::Flow;
using vm::Op;
using vm::SiteId;

// Without a profile, each definition is taken to be called this often, and each
// loop to go round this many times.
constexpr double kGuessedCalls = 60'000;
constexpr double kGuessedRounds = 8;

}  // namespace

Advice::Advice(vm::Vm& vm, const profile::Profile* profile)
    : vm_(vm), profile_(profile) {}

DefinitionAdvice& Advice::DefinitionAt(SiteId site) {
  const vm::CodeId code = vm_.machine().info()[Index(site)].code;
  if (Index(code) >= definitions_.size())
    definitions_.resize(vm_.code().size());
  std::unique_ptr<DefinitionAdvice>& advice = definitions_[Index(code)];
  if (!advice) advice = std::make_unique<DefinitionAdvice>(Gather(code));
  return *advice;
}

DefinitionAdvice Advice::Gather(vm::CodeId code) {
  const vm::Definition& definition = vm_.code()[code];
  DefinitionAdvice advice{definition.first};
  advice.sites.resize(Index(definition.end) - Index(definition.first));
  advice.profiled = Measure(code, advice);
  if (!advice.profiled) Guess(advice);
  for (SiteId site = definition.first; site != definition.end;
       site = site + 1) {
    const vm::Action action = vm_.machine().ActionAt(site);
    if (!HasDestination(action.op) || action.op == Op::kCall) continue;
    const SiteAdvice& from = advice.at(site);
    SiteAdvice& to = advice.at(vm_.machine().Destination(action));
    to.label = true;
    if (ClosesLoop(action.op) && advice.profiled) {
      to.repeats +=
          from.executions * (action.op == Op::kAgain ? 1 : from.taken);
    }
  }
  return advice;
}

bool Advice::Measure(vm::CodeId code, DefinitionAdvice& advice) {
  if (profile_ == nullptr) return false;
  const vm::Definition& definition = vm_.code()[code];
  const std::optional<profile::DefinitionHeat> heat =
      profile::HeatOf(*profile_, vm_.dictionary()[definition.word].key,
                      definition.body_hash, advice.sites.size());
  if (!heat) return false;
  advice.events = static_cast<double>(heat->events);
  for (size_t i = 0; i < advice.sites.size(); ++i) {
    const profile::InstructionHeat& from = heat->instructions[i];
    SiteAdvice& site = advice.sites[i];
    site.executions = static_cast<double>(from.executions);
    const auto decisions = static_cast<double>(from.taken + from.not_taken);
    site.taken =
        decisions > 0 ? static_cast<double>(from.taken) / decisions : 0.5;
    for (const profile::TargetHeat& target : from.targets) {
      if (!target.speculate) continue;
      site.targets.push_back({target.key, static_cast<double>(target.heat) /
                                              std::max(site.executions, 1.0)});
    }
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

bool Advice::IsLeaf(SiteId entry) {
  const vm::SiteInfo* first = vm_.machine().info() + Index(entry);
  return std::none_of(first, first + SizeFrom(entry),
                      [](const vm::SiteInfo& info) {
                        return Traits(info.op).flow == Flow::kCall ||
                               Traits(info.op).flow == Flow::kIndirect;
                      });
}

vm::WordId Advice::WordWithKey(std::string_view key) {
  // A :NONAME that is still open has no key, and is missed for good.
  for (; words_keyed_ < vm_.dictionary().size(); ++words_keyed_) {
    const vm::WordId word{words_keyed_};
    const std::string& own = vm_.dictionary()[word].key;
    if (!own.empty()) words_by_key_.emplace(own, word);
  }
  const auto found = words_by_key_.find(key);
  return found == words_by_key_.end() ? vm::kNoWord : found->second;
}

}  // namespace forthsight::jit
