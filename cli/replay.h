// The work of `replay`, which `tune` does too.

#ifndef FORTHSIGHT_CLI_REPLAY_H_
#define FORTHSIGHT_CLI_REPLAY_H_

#include <string>

#include "absl/status/statusor.h"
#include "cli/program.h"
#include "cli/top.h"
#include "profile/predictor.h"
#include "replay/name_finder.h"

namespace forthsight::cli {

struct ReplayFlags {
  // The path of the profile.
  std::string profile;
  profile::PredictorKind predictor = profile::PredictorKind::kWord;
  bool adaptive = false;
  replay::LookupOptions lookups = {.cache = true, .pipelining = true};
  // Where to write the counters as JSON; empty for nowhere.
  std::string stats;
  TopFlag top{10};
};

// Runs the program, reports on standard error, and gives its exit code.
absl::StatusOr<int> Replay(const Program& program, const ReplayFlags& flags);

}  // namespace forthsight::cli

#endif  // FORTHSIGHT_CLI_REPLAY_H_
