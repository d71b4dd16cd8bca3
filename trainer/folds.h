// Views of a profile's per-word counts that hold some folds out.

#ifndef FORTHSIGHT_TRAINER_FOLDS_H_
#define FORTHSIGHT_TRAINER_FOLDS_H_

#include <bitset>
#include <vector>

#include "profile/profile.h"

namespace forthsight::trainer {

using FoldSet = std::bitset<profile::kFolds>;

inline FoldSet Only(int fold) { return FoldSet().set(fold); }
inline FoldSet AllBut(int fold) { return ~Only(fold); }

// The knobs and words of `profile`, under the same ids, with only the
// transitions of `folds`. A word's total counts them all, but it keeps only its
// hottest successor, which is all that predicting needs.
profile::Profile WordsInFolds(const profile::Profile& profile, FoldSet folds);

// The profile's runs, or if it needs none, its transitions as runs of two.
std::vector<profile::Run> RunsInFolds(const profile::Profile& profile,
                                      FoldSet folds);

}  // namespace forthsight::trainer

#endif  // FORTHSIGHT_TRAINER_FOLDS_H_
