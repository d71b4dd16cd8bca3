// Traces to a profile, as `forthsight train` does it.

#ifndef FORTHSIGHT_TRAIN_H_
#define FORTHSIGHT_TRAIN_H_

#include <optional>
#include <string>
#include <vector>

#include "forthsight/error.h"

namespace forthsight {

// Each is the flag of that name, and has the flag's default if it is not set.
struct TrainOptions {
  std::optional<double> threshold;
  std::optional<int> depth;
  std::optional<int> min_samples;
  std::optional<int> misprediction_cost;
  std::optional<double> min_roi;
  std::optional<int> hit_saving;
  // True is `--thresholds per-word`, and false is `--thresholds global`.
  std::optional<bool> per_word_thresholds;
  std::optional<int> context;
  std::optional<int> history;

  std::vector<double> weights;
  bool balance = false;
  bool allow_incomplete = false;
  // 0 for one to a core.
  int threads = 0;
};

// `traces` and `profile` are paths. On a failure it throws Error, and leaves an
// older file at `profile` as it was.
void Train(const std::vector<std::string>& traces, const std::string& profile,
           const TrainOptions& options = {});

}  // namespace forthsight

#endif  // FORTHSIGHT_TRAIN_H_
