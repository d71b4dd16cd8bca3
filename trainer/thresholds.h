// Learns each word's threshold by cross-validation. For each fold in turn the
// table is fitted on the other three and scored on that one; a word gets the
// threshold under which its links save the most over the four, reckoned
// cautiously.

#ifndef FORTHSIGHT_TRAINER_THRESHOLDS_H_
#define FORTHSIGHT_TRAINER_THRESHOLDS_H_

#include <vector>

#include "profile/profile.h"
#include "profile/q48.h"

namespace forthsight::trainer {

// By WordId. The candidates are the global threshold and 0.10, 0.15 ... 0.95.
// Of those that do equally well, the nearest to the global one is taken.
std::vector<profile::Q48> LearnThresholds(const profile::Profile& profile);

}  // namespace forthsight::trainer

#endif  // FORTHSIGHT_TRAINER_THRESHOLDS_H_
