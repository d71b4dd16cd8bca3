// The rule that decides whether to speculate, and the chains that follow from
// it. docs/prediction.md states it in full.

#ifndef FORTHSIGHT_PROFILE_RULE_H_
#define FORTHSIGHT_PROFILE_RULE_H_

#include <cstdint>
#include <vector>

#include "profile/knobs.h"
#include "profile/profile.h"
#include "profile/q48.h"

namespace forthsight::profile {

inline bool HasEnoughSamples(const Knobs& knobs, uint64_t total) {
  return total >= static_cast<uint64_t>(knobs.min_samples);
}

// Whether the expected saving is at least min_roi times the expected cost.
// `confidence` is at most 1, so with knobs in range 64 bits are enough.
inline bool Pays(const Knobs& knobs, Q48 confidence) {
  const uint64_t p = confidence.raw();
  return p * knobs.hit_saving * Q48::kRawOne >=
         knobs.min_roi.raw() * (Q48::kRawOne - p) * knobs.misprediction_cost;
}

inline bool IsConfident(const Knobs& knobs, Q48 confidence, Q48 threshold) {
  return confidence > threshold && Pays(knobs, confidence);
}

// `total` is the transitions out of the word, context or site that predicts.
inline bool ShouldSpeculate(const Knobs& knobs, uint64_t total, Q48 confidence,
                            Q48 threshold) {
  return HasEnoughSamples(knobs, total) &&
         IsConfident(knobs, confidence, threshold);
}

struct Link {
  WordId word = kNoWord;
  Q48 confidence;
};

// The best successor of `word`, its best successor and so on, up to the depth
// or the first word with too few samples. The word's chain is a prefix of this.
std::vector<Link> CandidateLinks(const Profile& profile, WordId word);

// The chain that the rule gives `word` under `threshold`.
Chain ChainOf(const Profile& profile, WordId word, Q48 threshold);

// The name most often looked up after `name`, if that passes the rule under
// the global threshold; otherwise kNoName.
NameId PredictName(const Profile& profile, NameId name);

}  // namespace forthsight::profile

#endif  // FORTHSIGHT_PROFILE_RULE_H_
