// What the compiler believes about how code behaves: the profile's counts where
// it has them, guesses where it does not, and the lessons of compiled code that
// has had to give up. Advice affects only speed.

#ifndef FORTHSIGHT_JIT_FRONTEND_ADVICE_H_
#define FORTHSIGHT_JIT_FRONTEND_ADVICE_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "jit/frontend/profile_map.h"
#include "jit/profile_uses.h"
#include "profile/definition_heat.h"
#include "vm/engine/cell.h"

namespace forthsight::jit {

// Without a profile, each definition is taken to be called this often.
inline constexpr double kGuessedCalls = 120'000;

struct SiteAdvice {
  // How often control comes from outside any loop that the site heads.
  double arrivals() const { return executions - repeats; }

  double executions = 0;
  // For a branch, the share of its executions that take it.
  double taken = 0;
  // The part of `executions` that came round a loop.
  double repeats = 0;
  // For the start of a word, the calls of it that have been inlined so far.
  double inlined = 0;
  // Control can come here from somewhere other than the site before.
  bool label = false;
  // Of a BEGIN ... WHILE loop with a short test: the start of that, which is
  // copied to each way in, and the start of the body, which then heads the
  // loop.
  bool copied_test = false;
  bool tested_body = false;
  // Its quick form keeps failing, so it needs its general one.
  bool unusual = false;
  // For the start of a word, Advice::ItemsPassedTo once it is known.
  uint8_t items_passed = 0;
  // In training, hottest first.
  std::vector<profile::TargetHeat> targets;
};

struct DefinitionAdvice {
  SiteAdvice& at(vm::SiteId site) {
    return sites[vm::Index(site) - vm::Index(first)];
  }

  vm::SiteId first;
  std::vector<SiteAdvice> sites;
  // The counts were measured, not guessed.
  bool profiled = false;
  double events = 0;
  // A path that never ran in training has turned out to be used.
  bool keep_cold_paths = false;
  // It uses addresses that the quick check refuses, such as a negative index.
  bool exact_addresses = false;
  // A check that was taken out of one of its loops has kept failing.
  bool keep_checks_in_loops = false;
  // A counted loop of it has too many rounds to go without seeing requests.
  bool long_loops = false;
};

class Advice {
 public:
  // `profile` may be null.
  Advice(vm::Vm& vm, const profile::Profile* profile, ProfileUses uses = {});

  const ProfileUses& uses() const { return uses_; }
  // How many times longer than training this run is taken to be.
  double scale() const { return scale_; }
  DefinitionAdvice& DefinitionAt(vm::SiteId site);
  SiteAdvice& At(vm::SiteId site) { return DefinitionAt(site).at(site); }
  // A bound on the events that training saw in it, without gathering the rest.
  double MostEventsAt(vm::SiteId site) const;
  // Whether to leave out the side of the branch at `from` that begins at `to`.
  bool IsCold(vm::SiteId from, vm::SiteId to);
  // The instructions that would be compiled for a call of `entry`.
  int SizeFrom(vm::SiteId entry);
  // Whether that call would make no other.
  bool IsLeaf(vm::SiteId entry);
  // The items that a direct call passes in registers: about as many as the word
  // takes. Any number would work, so long as it never changes.
  int ItemsPassedTo(vm::SiteId entry);
  // For one of SiteAdvice::targets. kNoWord if it has not been defined yet.
  vm::WordId WordOf(profile::WordId word) { return map_->WordOf(word); }

 private:
  DefinitionAdvice Gather(vm::CodeId code);
  bool Measure(vm::CodeId code, DefinitionAdvice& advice);
  void Guess(DefinitionAdvice& advice);

  vm::Vm& vm_;
  const profile::Profile* profile_;
  const ProfileUses uses_;
  double scale_ = 1;
  std::optional<ProfileMap> map_;
  std::vector<std::unique_ptr<DefinitionAdvice>> definitions_;
  absl::flat_hash_map<vm::SiteId, int> sizes_;
};

}  // namespace forthsight::jit

#endif  // FORTHSIGHT_JIT_FRONTEND_ADVICE_H_
