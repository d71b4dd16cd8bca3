// Counters as `replay` and `evaluate` print them: for scripts and for people.

#ifndef FORTHSIGHT_PROFILE_COUNTERS_OUTPUT_H_
#define FORTHSIGHT_PROFILE_COUNTERS_OUTPUT_H_

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

#include "profile/counters.h"
#include "profile/knobs.h"
#include "profile/predictor.h"
#include "profile/profile.h"

namespace forthsight::profile {

// The object of `replay --stats` and `evaluate --json`. Callers may add keys.
nlohmann::ordered_json CountersJson(const Profile& profile, PredictorKind kind,
                                    const Counters& counters);

// Indented, with a final newline. Bytes that are not UTF-8 become U+FFFD.
std::string JsonText(const nlohmann::ordered_json& json);

// What a hit must save for each nanosecond that a miss costs, or "-" if nothing
// hit. It follows from the counts alone, so people get it in place of the
// modelled accounts, which look like time and are not.
std::string BreakEvenText(const LinkCounters& links);

// The totals, then the `top` words that made the most attempts.
std::string CountersText(const Profile& profile, PredictorKind kind,
                         const Counters& counters, int top);

}  // namespace forthsight::profile

#endif  // FORTHSIGHT_PROFILE_COUNTERS_OUTPUT_H_
