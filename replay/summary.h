// What `replay` has to say when the program ends: for people and for scripts.

#ifndef FORTHSIGHT_REPLAY_SUMMARY_H_
#define FORTHSIGHT_REPLAY_SUMMARY_H_

#include <optional>
#include <string>

#include "profile/predictor.h"
#include "profile/profile.h"
#include "replay/name_finder.h"
#include "replay/replayer.h"
#include "replay/staleness.h"

namespace forthsight::replay {

struct Summary {
  profile::PredictorKind predictor;
  Results results;
  Staleness staleness;
  // Nothing if lookup had no aid.
  std::optional<LookupCounters> lookups;
};

// It lists the `top` words that made the most attempts.
std::string SummaryText(const profile::Profile& profile, const Summary& summary,
                        int top);

// The object of `evaluate --json`, with the keys that docs/replay.md adds.
std::string SummaryJson(const profile::Profile& profile,
                        const Summary& summary);

}  // namespace forthsight::replay

#endif  // FORTHSIGHT_REPLAY_SUMMARY_H_
