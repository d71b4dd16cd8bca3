#include "trainer/thresholds.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include "profile/knobs.h"
#include "profile/profile.h"
#include "profile/q48.h"
#include "profile/rule.h"
#include "trainer/folds.h"

namespace forthsight::trainer {
namespace {

using profile::Knobs;
using profile::Profile;
using profile::Q48;

// Modelled nanoseconds saved, less those lost.
using Saving = __int128_t;

// One fold held out.
class Trial {
 public:
  Trial(const Profile& profile, int fold)
      : knobs_(profile.knobs),
        held_out_(RunsInFolds(profile, Only(fold))),
        words_(profile.words.size()) {
    const Profile fitted = WordsInFolds(profile, AllBut(fold));
    for (uint32_t i = 0; i < words_.size(); ++i) {
      std::vector<profile::Link>& links = words_[i].links;
      links = profile::CandidateLinks(fitted, profile::WordId{i});
      // Confidence only falls along a chain.
      std::erase_if(links, [&](const profile::Link& link) {
        return !profile::Pays(knobs_, link.confidence);
      });
    }
  }

  // Works out what each link would save if it were issued. A hit saves nothing
  // where a nearer link hit too, and `thresholds` says which those are.
  void Score(const std::vector<Q48>& thresholds) {
    for (WordTrial& word : words_) word.savings = {};
    for (const profile::Run& run : held_out_) {
      const Saving heat = profile::Sum(run.folds);
      bool credited = false;
      for (int k = 0; k < knobs_.depth; ++k) {
        const profile::WordId issuer = run.words[k + 1];
        if (issuer == profile::kNoWord) break;
        WordTrial& word = words_[Index(issuer)];
        if (static_cast<size_t>(k) >= word.links.size()) continue;
        if (word.links[k].word != run.words[0]) {
          word.savings[k] -= heat * knobs_.misprediction_cost;
        } else if (!credited) {
          word.savings[k] += heat * knobs_.hit_saving;
          credited = word.links[k].confidence > thresholds[Index(issuer)];
        }
      }
    }
  }

  Saving SavingUnder(uint32_t word, Q48 threshold) const {
    const auto& [links, savings] = words_[word];
    Saving saving = 0;
    for (size_t k = 0; k < links.size(); ++k) {
      if (links[k].confidence > threshold) saving += savings[k];
    }
    return saving;
  }

 private:
  struct WordTrial {
    std::vector<profile::Link> links;
    std::array<Saving, profile::kMaxDepth> savings = {};
  };

  Knobs knobs_;
  std::vector<profile::Run> held_out_;
  std::vector<WordTrial> words_;
};

// Nearest to the global threshold first, and of two as near, the lower.
std::vector<Q48> Candidates(Q48 global) {
  std::vector<Q48> candidates = {global};
  for (int hundredths = 10; hundredths <= 95; hundredths += 5) {
    candidates.push_back(Q48::FromHundredths(hundredths));
  }
  const auto distance = [&](Q48 threshold) {
    return std::max(threshold, global).raw() -
           std::min(threshold, global).raw();
  };
  std::stable_sort(candidates.begin(), candidates.end(),
                   [&](Q48 a, Q48 b) { return distance(a) < distance(b); });
  return candidates;
}

// The sum over the folds, with the best of them replaced by the worst. That
// takes off about one standard error: next to nothing for a steady word, and
// much for one whose gain depends on how long each phase happened to last.
Saving CautiousSaving(const std::vector<Trial>& trials, uint32_t word,
                      Q48 threshold) {
  std::array<Saving, profile::kFolds> savings;
  for (int fold = 0; fold < profile::kFolds; ++fold) {
    savings[fold] = trials[fold].SavingUnder(word, threshold);
  }
  const auto [worst, best] =
      std::minmax_element(savings.begin(), savings.end());
  *best = *worst;
  return std::accumulate(savings.begin(), savings.end(), Saving{0});
}

Q48 BestThreshold(const std::vector<Trial>& trials, uint32_t word,
                  const std::vector<Q48>& candidates) {
  Q48 best;
  Saving most = 0;
  for (const Q48 candidate : candidates) {
    const Saving saving = CautiousSaving(trials, word, candidate);
    if (best == Q48() || saving > most) {
      best = candidate;
      most = saving;
    }
  }
  return best;
}

}  // namespace

std::vector<Q48> LearnThresholds(const Profile& profile) {
  std::vector<Trial> trials;
  trials.reserve(profile::kFolds);
  for (int fold = 0; fold < profile::kFolds; ++fold) {
    trials.emplace_back(profile, fold);
  }
  const std::vector<Q48> candidates = Candidates(profile.knobs.threshold);
  std::vector<Q48> thresholds(profile.words.size(), profile.knobs.threshold);
  // What a link saves depends on the nearer links of other words, so each
  // further distance takes a round in which those are known better.
  for (int round = 0; round < profile.knobs.depth; ++round) {
    for (Trial& trial : trials) trial.Score(thresholds);
    for (uint32_t word = 0; word < thresholds.size(); ++word) {
      thresholds[word] = BestThreshold(trials, word, candidates);
    }
  }
  return thresholds;
}

}  // namespace forthsight::trainer
