// How each link of the `word` predictor fares on held-out runs. The knobs only
// choose which links are issued, so one trial serves every setting of them.

#ifndef FORTHSIGHT_TRAINER_LINK_TRIAL_H_
#define FORTHSIGHT_TRAINER_LINK_TRIAL_H_

#include <array>
#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "profile/counters.h"
#include "profile/knobs.h"
#include "profile/profile.h"
#include "profile/q48.h"
#include "profile/rule.h"

namespace forthsight::trainer {

class LinkTrial {
 public:
  struct Link {
    profile::Q48 confidence;
    // The fewest transitions out of any word on the way to it.
    uint64_t samples = 0;
    profile::Tally tally;
  };

  // A run holds every word whose chain can point at its newest one, so the
  // counts are exactly the scoreboard's. `held_out` has `fitted`'s ids, and
  // runs long enough for `depth`, which is the most that can be asked about.
  LinkTrial(profile::Profile fitted, absl::Span<const profile::Run> held_out,
            int depth);

  // The links that the word would issue under a threshold of 0.
  absl::Span<const Link> Allowed(uint32_t word,
                                 const profile::Knobs& knobs) const {
    const Link* const first = &links_[word * depth_];
    int count = 0;
    while (count < knobs.depth &&
           profile::HasEnoughSamples(knobs, first[count].samples) &&
           profile::Pays(knobs, first[count].confidence)) {
      ++count;
    }
    return {first, static_cast<size_t>(count)};
  }

  // At word * knobs.depth + k: the hits of the word's link k that save nothing,
  // because a nearer link is issued under `thresholds` and hits too.
  std::vector<uint64_t> Shadowed(
      const profile::Knobs& knobs,
      absl::Span<const profile::Q48> thresholds) const;

  profile::LinkCounters Score(const profile::Knobs& knobs,
                              absl::Span<const profile::Q48> thresholds) const;

 private:
  // Events that several links hit.
  struct Contest {
    // By distance; kNoWord where no link hit.
    std::array<profile::WordId, profile::kMaxDepth> issuers;
    uint64_t heat;
  };

  size_t depth_;
  // `depth_` for each word. Those that it lacks have no samples.
  std::vector<Link> links_;
  std::vector<Contest> contests_;
};

}  // namespace forthsight::trainer

#endif  // FORTHSIGHT_TRAINER_LINK_TRIAL_H_
