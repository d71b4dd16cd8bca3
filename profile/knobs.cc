#include "profile/knobs.h"

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "profile/q48.h"

namespace forthsight::profile {
namespace {

template <typename T>
bool Within(T value, T least, T most) {
  return least <= value && value <= most;
}

}  // namespace

absl::Status CheckKnobs(const Knobs& knobs) {
  const struct {
    const char* flag;
    const char* range;
    bool holds;
  } checks[] = {
      {"--threshold", "0.10 and 0.95",
       Within(knobs.threshold, kLeastThreshold, kMostThreshold)},
      {"--depth", "1 and 4", Within(knobs.depth, 1, kMaxDepth)},
      {"--min-samples", "1 and 100", Within(knobs.min_samples, 1, 100)},
      {"--misprediction-cost", "0 and 100",
       Within(knobs.misprediction_cost, 0, 100)},
      {"--min-roi", "1.0 and 2.0",
       Within(knobs.min_roi, Q48::One(), Q48::FromInteger(2))},
      {"--hit-saving", "1 and 1000", Within(knobs.hit_saving, 1, 1000)},
      {"--context", "2 and 4, or 0 for none",
       knobs.context == 0 || Within(knobs.context, 2, kMaxContext)},
      {"--history", "0 and 16", Within(knobs.history, 0, kMaxHistory)},
  };
  for (const auto& check : checks) {
    if (!check.holds) {
      return absl::InvalidArgumentError(
          absl::StrCat(check.flag, " must be between ", check.range));
    }
  }
  return absl::OkStatus();
}

}  // namespace forthsight::profile
