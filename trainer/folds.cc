#include "trainer/folds.h"

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "profile/profile.h"

namespace forthsight::trainer {
namespace {

using profile::kNoWord;

profile::FoldHeat Keep(profile::FoldHeat heat, FoldSet folds) {
  for (int f = 0; f < profile::kFolds; ++f) {
    if (!folds[f]) heat[f] = 0;
  }
  return heat;
}

}  // namespace

profile::Profile WordsInFolds(const profile::Profile& profile, FoldSet folds) {
  profile::Profile part = {.knobs = profile.knobs};
  part.words.reserve(profile.words.size());
  for (const profile::Word& whole : profile.words) {
    profile::Word& word = part.words.emplace_back();
    word.key = whole.key;
    word.heat = whole.heat;
    profile::Successor best;
    for (profile::Successor next : whole.successors) {
      next.folds = Keep(next.folds, folds);
      word.total += next.heat();
      if (std::pair(next.heat(), best.word) > std::pair(best.heat(), next.word))
        best = next;
    }
    if (word.total > 0) word.successors = {best};
  }
  return part;
}

std::vector<profile::Run> RunsInFolds(const profile::Profile& profile,
                                      FoldSet folds) {
  std::vector<profile::Run> runs;
  const auto add = [&](const profile::RunWords& words, profile::FoldHeat heat) {
    heat = Keep(heat, folds);
    if (profile::Sum(heat) > 0) runs.push_back({words, heat});
  };
  if (profile.knobs.run_length() > 2) {
    for (const profile::Run& run : profile.runs) add(run.words, run.folds);
    return runs;
  }
  size_t most = 0;
  for (const profile::Word& word : profile.words)
    most += word.successors.size();
  runs.reserve(most);
  for (uint32_t i = 0; i < profile.words.size(); ++i) {
    for (const profile::Successor& next : profile.words[i].successors) {
      add({next.word, profile::WordId{i}, kNoWord, kNoWord, kNoWord},
          next.folds);
    }
  }
  return runs;
}

}  // namespace forthsight::trainer
