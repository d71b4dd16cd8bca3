// What the compiler takes from a profile. Each can be turned off, to measure
// what it buys.

#ifndef FORTHSIGHT_JIT_PROFILE_USES_H_
#define FORTHSIGHT_JIT_PROFILE_USES_H_

#include <string_view>
#include <utility>

namespace forthsight::jit {

struct ProfileUses {
  // Hot words are compiled when they first run.
  bool early = true;
  // Frequent calls are inlined up to a greater size, and rare ones are not.
  bool inlining = true;
  // The likelier side of a branch comes next in the code.
  bool layout = true;
  // A branch that often went either way is replaced even if its sides are long.
  bool branch_free = true;
  // A side that never ran is left out.
  bool cold_paths = true;
  // A loop's usual rounds are kept apart from those that call or store.
  bool hot_paths = true;
  // The usual targets of an indirect call are tested for, and inlined.
  bool targets = true;
};

inline constexpr std::pair<std::string_view, bool ProfileUses::*>
    kProfileUses[] = {
        {"early", &ProfileUses::early},
        {"inlining", &ProfileUses::inlining},
        {"layout", &ProfileUses::layout},
        {"branch-free", &ProfileUses::branch_free},
        {"cold-paths", &ProfileUses::cold_paths},
        {"hot-paths", &ProfileUses::hot_paths},
        {"targets", &ProfileUses::targets},
};

}  // namespace forthsight::jit

#endif  // FORTHSIGHT_JIT_PROFILE_USES_H_
