// The words that an EXECUTE, a PERFORM or a deferred word is likely to perform.

#ifndef FORTHSIGHT_JIT_FRONTEND_TARGETS_H_
#define FORTHSIGHT_JIT_FRONTEND_TARGETS_H_

#include <optional>
#include <vector>

#include "jit/frontend/advice.h"
#include "vm/engine/machine.h"

namespace forthsight::jit {

struct Target {
  // May be vm::kNoWord.
  vm::WordId word;
  double share;
  // Its calls from the site in training, unless it is a guess.
  std::optional<double> count;
};

// Follows the word that a literal has named last, as in `['] word each`, until
// its token has probably been put away.
vm::WordId NamedAfter(vm::Vm& vm, vm::Action action, vm::WordId named);

// Those worth a test, the likeliest first.
std::vector<Target> LikelyTargets(vm::Vm& vm, Advice& advice, vm::SiteId site,
                                  vm::WordId named);

}  // namespace forthsight::jit

#endif  // FORTHSIGHT_JIT_FRONTEND_TARGETS_H_
