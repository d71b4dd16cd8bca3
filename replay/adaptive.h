// `replay --adaptive`: a word stops speculating while its predictions lose more
// than they save, and starts again when they would pay.
//
// Each word has a balance in modelled nanoseconds, which a hit raises and a
// miss lowers, so it drifts down exactly when the accuracy is below break-even.
// A stopped word's predictions are still scored, though not issued. The balance
// is bounded on both sides, which makes it forget the distant past.

#ifndef FORTHSIGHT_REPLAY_ADAPTIVE_H_
#define FORTHSIGHT_REPLAY_ADAPTIVE_H_

#include <algorithm>
#include <cstdint>
#include <vector>

#include "profile/profile.h"

namespace forthsight::replay {

struct AdaptiveCounters {
  // The events that would have issued a chain, had their word not been stopped.
  uint64_t withheld = 0;
  uint64_t stops = 0;
  uint64_t restarts = 0;
};

class AdaptiveGate {
 public:
  // A word that has yet to hit stops after this many misses in a row.
  static constexpr int kMissesToStop = 1024;
  // Hits earn it up to this many, so that a word that pays on the whole rides
  // out its bursts of misses.
  static constexpr int kMostMissesToStop = 65536;
  // A stopped word starts again after at most this many hits in a row.
  static constexpr int kHitsToRestart = 16;

  explicit AdaptiveGate(const profile::Profile& profile)
      : saving_(profile.knobs.hit_saving),
        cost_(profile.knobs.misprediction_cost),
        ceiling_(kMostMissesToStop * cost_),
        words_(profile.words.size(), Standing{kMissesToStop * cost_, false}) {}

  // Takes each event in turn, and says whether it may issue its chain.
  bool Admit(profile::WordId word, const profile::Chain& chain) {
    if (last_ != nullptr) Score(*last_, word == expected_);
    last_ = nullptr;
    if (word == profile::kNoWord || chain.length == 0) return true;
    last_ = &words_[Index(word)];
    expected_ = chain.words[0];
    counters_.withheld += last_->stopped ? 1 : 0;
    return !last_->stopped;
  }

  const AdaptiveCounters& counters() const { return counters_; }

 private:
  struct Standing {
    int balance;
    bool stopped;
  };

  void Score(Standing& word, bool hit) {
    word.balance =
        std::clamp(word.balance + (hit ? saving_ : -cost_), 0, ceiling_);
    if (word.stopped && word.balance >= kHitsToRestart * saving_) {
      word.stopped = false;
      ++counters_.restarts;
    } else if (!word.stopped && cost_ > 0 && word.balance == 0) {
      word.stopped = true;
      ++counters_.stops;
    }
  }

  int saving_;
  int cost_;
  int ceiling_;
  std::vector<Standing> words_;
  // The last event's word and prediction, if it had one.
  Standing* last_ = nullptr;
  profile::WordId expected_ = profile::kNoWord;
  AdaptiveCounters counters_;
};

}  // namespace forthsight::replay

#endif  // FORTHSIGHT_REPLAY_ADAPTIVE_H_
