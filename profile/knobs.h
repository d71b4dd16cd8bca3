// The settings that training takes and a profile stores, and their ranges.

#ifndef FORTHSIGHT_PROFILE_KNOBS_H_
#define FORTHSIGHT_PROFILE_KNOBS_H_

#include <algorithm>

#include "absl/status/status.h"
#include "profile/q48.h"

namespace forthsight::profile {

inline constexpr Q48 kLeastThreshold = Q48::FromHundredths(10);
inline constexpr Q48 kMostThreshold = Q48::FromHundredths(95);
inline constexpr int kMaxDepth = 4;
inline constexpr int kMaxContext = 4;
inline constexpr int kMaxHistory = 16;

struct Knobs {
  // The confidence that a prediction must exceed.
  Q48 threshold = Q48::FromHundredths(50);
  // How many words ahead to predict.
  int depth = 1;
  // Transitions seen out of a word, context or site before it predicts.
  int min_samples = 10;
  // Modelled nanoseconds lost on a miss.
  int misprediction_cost = 25;
  // The least ratio of expected saving to expected cost.
  Q48 min_roi = Q48::FromHundredths(110);
  // Modelled nanoseconds saved on a hit.
  int hit_saving = 40;
  // Whether each word learns a threshold, or all use `threshold`.
  bool per_word_thresholds = true;
  // The longest context of the `context` predictor; 0 for no such table.
  int context = 0;
  // How many past decisions the `site` predictor looks at.
  int history = 0;

  // The number of consecutive words that training must count together.
  int run_length() const { return std::max(depth, context) + 1; }

  friend bool operator==(const Knobs&, const Knobs&) = default;
};

// An invalid argument that names the flag and its range, if a knob is outside.
absl::Status CheckKnobs(const Knobs& knobs);

}  // namespace forthsight::profile

#endif  // FORTHSIGHT_PROFILE_KNOBS_H_
