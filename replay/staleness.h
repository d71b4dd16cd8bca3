// How far a program has moved from the one that its profile was trained on, and
// the warnings that this calls for.

#ifndef FORTHSIGHT_REPLAY_STALENESS_H_
#define FORTHSIGHT_REPLAY_STALENESS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "profile/profile.h"
#include "replay/replayer.h"
#include "vm/vm.h"

namespace forthsight::replay {

struct StaleWord {
  std::string key;
  uint64_t events = 0;
};

// Words, those with the most events first.
struct StaleWords {
  std::vector<StaleWord> words;
  // Their part of all the events, from 0 to 1.
  double share = 0;
};

struct Staleness {
  // Words that ran, and that training never saw; with their events in this run.
  StaleWords unmatched;
  // The profile's definitions that now have another body, and those that the
  // program did not define; with their instructions' events in training.
  StaleWords changed;
  StaleWords missing;
};

// For a VM that has finished its runs.
Staleness MeasureStaleness(const profile::Profile& profile, vm::Vm& vm,
                           const Results& results);

// One sentence for each thing that the user should know; usually none.
std::vector<std::string> StalenessWarnings(const Staleness& staleness);

}  // namespace forthsight::replay

#endif  // FORTHSIGHT_REPLAY_STALENESS_H_
