// Attempts, hits and misses, in total and for the word that issued each link,
// and the scoreboard that counts them event by event.

#ifndef FORTHSIGHT_PROFILE_COUNTERS_H_
#define FORTHSIGHT_PROFILE_COUNTERS_H_

#include <array>
#include <cstdint>
#include <vector>

#include "profile/event.h"
#include "profile/knobs.h"
#include "profile/profile.h"
#include "profile/q48.h"

namespace forthsight::profile {

// part / whole, or 0 if `whole` is 0.
inline double Share(uint64_t part, uint64_t whole) {
  return whole == 0 ? 0
                    : static_cast<double>(part) / static_cast<double>(whole);
}

struct Tally {
  uint64_t attempts = 0;
  uint64_t hits = 0;

  void Add(bool hit, uint64_t count = 1) {
    attempts += count;
    hits += hit ? count : 0;
  }
  uint64_t misses() const { return attempts - hits; }
  double accuracy() const { return Share(hits, attempts); }

  Tally& operator+=(const Tally& other);
  friend bool operator==(const Tally&, const Tally&) = default;
};

// The links that one word issued, or that all did.
struct LinkCounters {
  // Index 0 is distance 1, which gives the headline figures.
  std::array<Tally, kMaxDepth> by_distance;
  // The events for which one of these links was the nearest that hit.
  uint64_t credited = 0;

  // The two accounts, in modelled nanoseconds. They are not a speed-up.
  Q48 Saved(const Knobs& knobs) const;
  Q48 Cost(const Knobs& knobs) const;
  double NetSaving(const Knobs& knobs) const {
    return Saved(knobs).ToDouble() - Cost(knobs).ToDouble();
  }

  LinkCounters& operator+=(const LinkCounters& other);
  friend bool operator==(const LinkCounters&, const LinkCounters&) = default;
};

struct Counters {
  Counters() = default;
  explicit Counters(const Profile& profile) : words(profile.words.size()) {}

  uint64_t events = 0;
  // The events whose word training never saw.
  uint64_t unmatched_events = 0;
  uint64_t transitions = 0;
  // The transitions that are decisions, and the links at distance 1 over them.
  uint64_t decisions = 0;
  Tally on_decisions;
  // By the WordId of the word that issued the link.
  std::vector<LinkCounters> words;

  LinkCounters Total() const;
  double coverage() const {
    return Share(Total().by_distance[0].attempts, transitions);
  }
  double matched() const {
    return events == 0 ? 1 : Share(events - unmatched_events, events);
  }

  // Both must be for the same profile.
  Counters& operator+=(const Counters& other);
  friend bool operator==(const Counters&, const Counters&) = default;
};

// Counts one run. A link is counted when the event that it points at comes, so
// one that points past the last event never is.
class Scoreboard {
 public:
  explicit Scoreboard(const Profile& profile)
      : depth_(profile.knobs.depth), counters_(profile) {}

  // Takes the next event: its word (or kNoWord), the kind of decision that the
  // transition out of it is, and the chain that it issues.
  void Observe(WordId word, Decision decision, const Chain& chain) {
    bool credited = false;
    for (int k = 0; k < depth_; ++k) {
      const Issued& issued = issued_[(counters_.events - 1 - k) % kMaxDepth];
      if (k >= issued.chain.length) continue;
      const bool hit = issued.chain.words[k] == word;
      LinkCounters& links = counters_.words[Index(issued.word)];
      links.by_distance[k].Add(hit);
      links.credited += hit && !credited ? 1 : 0;
      credited |= hit;
      if (k == 0 && deciding_) counters_.on_decisions.Add(hit);
    }
    counters_.transitions = counters_.events;
    counters_.decisions += deciding_ ? 1 : 0;
    deciding_ = decision != Decision::kNone;

    Issued& issued = issued_[counters_.events++ % kMaxDepth];
    issued = {word, chain};
    if (word == kNoWord) {
      ++counters_.unmatched_events;
      issued.chain.length = 0;
    }
  }

  const Counters& counters() const { return counters_; }

 private:
  struct Issued {
    WordId word = kNoWord;
    Chain chain;
  };

  int depth_;
  Counters counters_;
  // The chains of the last events, by event number.
  std::array<Issued, kMaxDepth> issued_;
  bool deciding_ = false;
};

}  // namespace forthsight::profile

#endif  // FORTHSIGHT_PROFILE_COUNTERS_H_
