#include "profile/rule.h"

#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "gtest/gtest.h"
#include "profile/knobs.h"
#include "profile/q48.h"

namespace forthsight::profile {
namespace {

TEST(Q48Test, RoundsDecimalsToTheNearestAndTheRestDown) {
  for (int hundredths = 0; hundredths <= 200; ++hundredths) {
    EXPECT_EQ(Q48::FromDouble(hundredths / 100.0),
              Q48::FromHundredths(hundredths));
  }
  EXPECT_EQ(Q48::FromDouble(0.1).raw(), 6554U);
  EXPECT_EQ(Q48::FromDouble(0.95).raw(), 62259U);
  EXPECT_EQ(Q48::Ratio(2, 3).raw(), 43690U);
  EXPECT_EQ((Q48::Ratio(2, 3) * Q48::Ratio(2, 3)).raw(), 29126U);
}

TEST(Q48Test, NeitherWrapsNorTraps) {
  EXPECT_EQ(Q48::Ratio(kMaxHeat / 2, kMaxHeat).raw(), 32768U);
  EXPECT_EQ(Q48::Ratio(1, 0), Q48());
  EXPECT_EQ(Q48::FromInteger(kMaxHeat).raw(), UINT64_MAX);
  EXPECT_EQ(Q48::FromDouble(INFINITY).raw(), UINT64_MAX);
  EXPECT_EQ(Q48::FromDouble(NAN), Q48());
  EXPECT_EQ(Q48::FromDouble(-1), Q48());
}

TEST(RuleTest, EachConditionHoldsExactlyAtItsEdge) {
  const Knobs knobs;
  const Q48 half = Q48::FromRaw(32768);
  EXPECT_TRUE(ShouldSpeculate(knobs, 10, Q48::FromRaw(32769), half));
  EXPECT_FALSE(ShouldSpeculate(knobs, 10, half, half));
  EXPECT_FALSE(ShouldSpeculate(knobs, 9, Q48::One(), half));
  // Break-even is at 27.5 / 67.5, which is 26699.9 / 65536.
  EXPECT_TRUE(ShouldSpeculate(knobs, 10, Q48::FromRaw(26700), kLeastThreshold));
  EXPECT_FALSE(
      ShouldSpeculate(knobs, 10, Q48::FromRaw(26699), kLeastThreshold));
  EXPECT_TRUE(Pays({.misprediction_cost = 40, .min_roi = Q48::One()}, half));
}

TEST(KnobsTest, AValueJustOutsideGetsItsRangeNamed) {
  const std::vector<std::pair<Knobs, std::string>> cases = {
      {{.threshold = Q48::FromRaw(6553)}, "--threshold must be between 0.10"},
      {{.threshold = Q48::FromRaw(62260)}, "0.10 and 0.95"},
      {{.depth = 0}, "--depth must be between 1 and 4"},
      {{.depth = 5}, "--depth"},
      {{.min_samples = 0}, "--min-samples must be between 1 and 100"},
      {{.min_samples = 101}, "--min-samples"},
      {{.misprediction_cost = -1}, "--misprediction-cost must be between 0"},
      {{.misprediction_cost = 101}, "0 and 100"},
      {{.min_roi = Q48::FromRaw(65535)}, "--min-roi must be between 1.0"},
      {{.min_roi = Q48::FromRaw(131073)}, "1.0 and 2.0"},
      {{.hit_saving = 0}, "--hit-saving must be between 1 and 1000"},
      {{.hit_saving = 1001}, "--hit-saving"},
      {{.context = 1}, "--context"},
      {{.context = 5}, "--context"},
      {{.history = 17}, "--history must be between 0 and 16"}};
  for (const auto& [knobs, message] : cases) {
    const absl::Status status = CheckKnobs(knobs);
    EXPECT_TRUE(absl::IsInvalidArgument(status)) << message;
    EXPECT_NE(status.ToString().find(message), std::string::npos) << status;
  }
  EXPECT_TRUE(CheckKnobs({kLeastThreshold, 1, 1, 0, Q48::One(), 1}).ok());
  EXPECT_TRUE(CheckKnobs({kMostThreshold, 4, 100, 100, Q48::FromInteger(2),
                          1000, true, 4, 16})
                  .ok());
}

}  // namespace
}  // namespace forthsight::profile
