#include "trainer/sweep.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "profile/counters.h"
#include "profile/knobs.h"
#include "profile/profile.h"
#include "trainer/folds.h"
#include "trainer/merge.h"
#include "trainer/tables.h"
#include "trainer/work.h"

namespace forthsight::trainer {
namespace {

using profile::Knobs;
using profile::kNoWord;
using profile::Profile;
using profile::Run;
using profile::WordId;

// Counts to train on, and runs to score on, under the same word ids.
struct Split {
  Profile training;
  std::vector<Run> scored;
};

// Only what the `word` predictor needs, which makes it cheap to copy.
Profile WordCounts(const Profile& counts, FoldSet folds) {
  Profile part = WordsInFolds(counts, folds);
  if (counts.knobs.run_length() > 2) part.runs = RunsInFolds(counts, folds);
  return part;
}

absl::StatusOr<Split> MakeSplit(absl::Span<const Profile> training,
                                absl::Span<const Profile> scored, int depth) {
  const absl::StatusOr<Profile> fitted = SumCounts(training, {.depth = depth});
  if (!fitted.ok()) return fitted.status();
  const absl::StatusOr<Profile> other = SumCounts(scored, {.depth = depth});
  if (!other.ok()) return other.status();

  Split split = {WordCounts(*fitted, ~FoldSet()),
                 RunsInFolds(*other, ~FoldSet())};
  std::vector<WordId> ids;
  ids.reserve(other->words.size());
  for (const profile::Word& word : other->words) {
    ids.push_back(fitted->FindWord(word.key));
  }
  for (Run& run : split.scored) {
    for (WordId& word : run.words) {
      if (word != kNoWord) word = ids[Index(word)];
    }
  }
  return split;
}

absl::StatusOr<std::vector<Split>> MakeSplits(
    HeldOut how, absl::Span<const Profile> training,
    absl::Span<const Profile> held_out, int depth) {
  size_t count = profile::kFolds;
  if (how == HeldOut::kGivenTraces) count = 1;
  if (how == HeldOut::kOtherTraces) count = std::min(count, training.size());

  std::vector<Split> splits;
  for (size_t group = 0; group < count; ++group) {
    std::vector<Profile> fitted;
    std::vector<Profile> scored(held_out.begin(), held_out.end());
    for (size_t i = 0; i < training.size(); ++i) {
      FoldSet out;
      if (how == HeldOut::kQuarters) out.set(group);
      if (how == HeldOut::kOtherTraces && i % count == group) out.set();
      if (!out.all()) fitted.push_back(WordCounts(training[i], ~out));
      if (out.any()) scored.push_back(WordCounts(training[i], out));
    }
    absl::StatusOr<Split> split = MakeSplit(fitted, scored, depth);
    if (!split.ok()) return split.status();
    splits.push_back(*std::move(split));
  }
  return splits;
}

// A run holds every word whose chain can point at its newest one, so this is
// exactly what the scoreboard would count.
void ScoreSplit(const Split& split, const Knobs& knobs,
                profile::LinkCounters& links) {
  Profile fitted = split.training;
  fitted.knobs = knobs;
  fitted.knobs.context = fitted.knobs.history = 0;
  DeriveTables(fitted);
  for (const Run& run : split.scored) {
    const uint64_t heat = profile::Sum(run.folds);
    bool credited = false;
    for (int k = 0; k < knobs.depth; ++k) {
      if (run.words[k + 1] == kNoWord) continue;
      const profile::Chain& chain = fitted.word(run.words[k + 1]).chain;
      if (k >= chain.length) continue;
      const bool hit = chain.words[k] == run.words[0];
      links.by_distance[k].Add(hit, heat);
      credited |= hit;
    }
    if (credited) links.credited += heat;
  }
}

int ChangesFromDefaults(const Knobs& knobs) {
  const Knobs usual;
  const bool changes[] = {
      knobs.threshold != usual.threshold,
      knobs.depth != usual.depth,
      knobs.min_samples != usual.min_samples,
      knobs.misprediction_cost != usual.misprediction_cost,
      knobs.min_roi != usual.min_roi,
      knobs.per_word_thresholds != usual.per_word_thresholds};
  return static_cast<int>(std::count(changes, std::end(changes), true));
}

void Rank(std::vector<SweepScore>& scores) {
  std::stable_sort(
      scores.begin(), scores.end(), [](const auto& a, const auto& b) {
        return std::pair(-a.net_saving, ChangesFromDefaults(a.knobs)) <
               std::pair(-b.net_saving, ChangesFromDefaults(b.knobs));
      });

  std::vector<SweepScore*> by_coverage;
  by_coverage.reserve(scores.size());
  for (SweepScore& score : scores) by_coverage.push_back(&score);
  std::stable_sort(by_coverage.begin(), by_coverage.end(),
                   [](const SweepScore* a, const SweepScore* b) {
                     const profile::Tally& x = a->links.by_distance[0];
                     const profile::Tally& y = b->links.by_distance[0];
                     return std::pair(x.attempts, x.hits) >
                            std::pair(y.attempts, y.hits);
                   });
  double best_accuracy = -1;
  for (SweepScore* score : by_coverage) {
    const double accuracy = score->links.by_distance[0].accuracy();
    score->on_frontier = accuracy > best_accuracy;
    best_accuracy = std::max(best_accuracy, accuracy);
  }
}

}  // namespace

Knobs KnobsToCount(absl::Span<const Knobs> settings) {
  Knobs most;
  for (const Knobs& knobs : settings) {
    most.depth = std::max(most.depth, knobs.depth);
    most.context = std::max(most.context, knobs.context);
    most.history = std::max(most.history, knobs.history);
  }
  return most;
}

absl::StatusOr<SweepResult> Sweep(absl::Span<const Profile> training,
                                  absl::Span<const Profile> held_out,
                                  const SweepOptions& options) {
  SweepResult result;
  if (held_out.empty()) {
    result.held_out =
        training.size() > 1 ? HeldOut::kOtherTraces : HeldOut::kQuarters;
  }
  for (const Profile& counts : held_out.empty() ? training : held_out) {
    result.transitions += counts.transitions();
  }

  std::map<int, std::vector<Split>> splits_by_depth;
  for (const Knobs& knobs : options.settings) {
    absl::Status status = profile::CheckKnobs(knobs);
    if (!status.ok()) return status;
    if (splits_by_depth.contains(knobs.depth)) continue;
    absl::StatusOr<std::vector<Split>> splits =
        MakeSplits(result.held_out, training, held_out, knobs.depth);
    if (!splits.ok()) return splits.status();
    splits_by_depth[knobs.depth] = *std::move(splits);
  }

  result.scores.resize(options.settings.size());
  const absl::Status status = ForEachInParallel(
      result.scores.size(), options.work, [&](size_t i, const Work& work) {
        SweepScore& score = result.scores[i];
        score.knobs = options.settings[i];
        for (const Split& split : splits_by_depth.at(score.knobs.depth)) {
          ScoreSplit(split, score.knobs, score.links);
        }
        Knobs scoring = score.knobs;
        scoring.misprediction_cost = options.scoring_cost;
        score.net_saving = score.links.NetSaving(scoring);
        work.Report(1);
        return absl::OkStatus();
      });
  if (!status.ok()) return status;
  Rank(result.scores);
  return result;
}

}  // namespace forthsight::trainer
