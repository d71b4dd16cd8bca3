// Training and prediction as docs/prediction.md words them, on lists of events
// with strings for names. It is slow, and shares no logic with the real ones,
// which tests compare with it.

#ifndef FORTHSIGHT_PROFILE_TESTING_NAIVE_MODEL_H_
#define FORTHSIGHT_PROFILE_TESTING_NAIVE_MODEL_H_

#include <array>
#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "profile/counters.h"
#include "profile/knobs.h"
#include "profile/profile.h"

namespace forthsight::profile {

struct NaiveInstruction {
  std::string definition;
  uint64_t body_hash = 0;
  uint32_t position = 0;

  friend auto operator<=>(const NaiveInstruction&,
                          const NaiveInstruction&) = default;
};

// The `word` and `context` predictors need only the key.
struct NaiveEvent {
  // The transition out of an event. kReturn is only to the top of the stack.
  enum Exit { kOther, kBranch, kIndirect, kCall, kReturn };

  std::string key;
  std::optional<NaiveInstruction> instruction;
  bool performed = false;
  Exit exit = kOther;
  // Where the last four calls or more return to, newest last.
  std::vector<std::optional<NaiveInstruction>> calls;
};

using NaiveLog = std::vector<NaiveEvent>;

struct NaiveCounters {
  struct Links {
    std::array<uint64_t, 4> attempts = {};
    std::array<uint64_t, 4> hits = {};
    uint64_t saved_q48 = 0;
    uint64_t cost_q48 = 0;

    friend bool operator==(const Links&, const Links&) = default;
  };

  uint64_t transitions = 0;
  uint64_t unmatched_events = 0;
  uint64_t decisions = 0;
  uint64_t decision_attempts = 0;
  uint64_t decision_hits = 0;
  // By the key of each word that made an attempt.
  std::map<std::string, Links> words;

  friend bool operator==(const NaiveCounters&, const NaiveCounters&) = default;
};

std::ostream& operator<<(std::ostream& out, const NaiveCounters& counters);

// Trains on `training`, and scores "word", "context" or "site" on `run`.
NaiveCounters NaiveScore(const std::vector<NaiveLog>& training,
                         const Knobs& knobs, const std::string& predictor,
                         const NaiveLog& run);

// The real counters in the same form, to compare.
NaiveCounters AsNaive(const Profile& profile, const Counters& counters);

}  // namespace forthsight::profile

#endif  // FORTHSIGHT_PROFILE_TESTING_NAIVE_MODEL_H_
