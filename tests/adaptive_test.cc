#include <gtest/gtest.h>

#include <string>

#include "tests/replaying.h"

namespace forthsight {
namespace {

std::string Phases(const std::string& code) {
  return "s\" testdata/programs/phases.fs\" included " + code;
}

TEST(AdaptiveTest, HalvesTheCostOfTheWrongPhase) {
  const profile::Profile profile = TrainOn(Phases("2000 rising"));
  const std::string source = Phases("30000 falling");
  const Replayed fixed(profile, source);
  const Replayed adapted(profile, source, {.adaptive = true});
  ASSERT_EQ(adapted.thrown, 0);
  EXPECT_GT(fixed.misses(), 30'000U);
  EXPECT_LE(adapted.misses() * 2, fixed.misses());
}

TEST(AdaptiveTest, KeepsTheHitsOfAGoodProfile) {
  const profile::Profile profile = TrainOn(Phases("2000 rising"));
  const std::string source = Phases("30000 rising");
  const Replayed fixed(profile, source);
  const Replayed adapted(profile, source, {.adaptive = true});
  EXPECT_GT(fixed.hits(), 30'000U);
  EXPECT_GE(adapted.hits() * 100, fixed.hits() * 98);
}

TEST(AdaptiveTest, AWordThatPaysRidesOutItsBursts) {
  const std::string program =
      "defer d : good ; : bad ; : t is d 0 do d loop ; "
      ": bursts 5 0 do 3000 ['] good t 2900 ['] bad t loop ; bursts";
  const Replayed run(TrainOn(program, {.per_word_thresholds = false}), program,
                     {.adaptive = true});
  EXPECT_GE(run.misses(), 5 * 2900U);
  EXPECT_EQ(run.results.adaptive->stops, 0U);
}

TEST(AdaptiveTest, AStoppedWordRecoversThoughItsHitsComeInShortBursts) {
  const std::string program =
      "defer d : good ; : bad ; : t is d 0 do d loop ; "
      ": bursts 200 0 do 30 ['] good t 30 ['] bad t loop ; ";
  const Replayed run(TrainOn(program + "100 ' good t"),
                     program + "2000 ' bad t bursts", {.adaptive = true});
  EXPECT_EQ(run.results.adaptive->stops, 1U);
  EXPECT_EQ(run.results.adaptive->restarts, 1U);
}

TEST(AdaptiveTest, AWordStopsAndStartsAgain) {
  const std::string program =
      "defer d : good ; : bad ; : t is d 0 do d loop ; ";
  const profile::Profile profile = TrainOn(program + "100 ' good t");
  const Replayed run(profile, program + "5000 ' bad t 5000 ' good t",
                     {.adaptive = true});
  const profile::Tally tally =
      run.results.counters.words[Index(profile.FindWord("d"))].by_distance[0];
  EXPECT_EQ(tally.misses(), replay::AdaptiveGate::kMissesToStop + 0U);
  EXPECT_EQ(tally.hits, 5000U - replay::AdaptiveGate::kHitsToRestart);
  EXPECT_EQ(run.results.adaptive->withheld, 10'000 - tally.attempts);
  EXPECT_EQ(run.results.adaptive->stops, 1U);
  EXPECT_EQ(run.results.adaptive->restarts, 1U);
}

// Gives the share of a word's predictions that are issued, when `percent` of
// them are right.
double Issued(int percent, const profile::Knobs& knobs) {
  constexpr int kEvents = 1'000'000;
  const profile::WordId word{0};
  const profile::WordId right{1};
  profile::Profile profile = {.knobs = knobs};
  profile.words.resize(2);
  profile::Chain chain;
  chain.Append(right);
  replay::AdaptiveGate gate(profile);
  int issued = 0;
  for (int i = 0; i < kEvents; ++i) {
    issued += gate.Admit(word, chain) ? 1 : 0;
    gate.Admit(i * 37 % 100 < percent ? right : profile::kNoWord, {});
  }
  return static_cast<double>(issued) / kEvents;
}

TEST(AdaptiveTest, BreakEvenFollowsFromTheKnobs) {
  // 25 / (25 + 40) is 38.5%.
  EXPECT_LT(Issued(37, {}), 0.05);
  EXPECT_EQ(Issued(40, {}), 1);
  EXPECT_LT(Issued(70, {.misprediction_cost = 90, .hit_saving = 30}), 0.05);
  EXPECT_EQ(Issued(0, {.misprediction_cost = 0}), 1);
}

}  // namespace
}  // namespace forthsight
