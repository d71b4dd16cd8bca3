// Each pass does its job. That none changes a result is tested in //tests.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <string>

#include "jit/frontend/stack_checks.h"
#include "jit/frontend/values.h"
#include "jit/opt/allocate.h"
#include "jit/opt/optimise.h"
#include "vm/testing/sandbox.h"

namespace forthsight::jit {
namespace {

using enum Opcode;

// Takes the word `t` of some source through the passes.
class PassesTest : public testing::Test {
 protected:
  Region Choose(const std::string& source) {
    EXPECT_EQ(sandbox_.Run(source), 0);
    const vm::Dictionary& dictionary = sandbox_.vm().dictionary();
    const vm::SiteId entry =
        machine_.Destination(dictionary.ActionOf(dictionary.Find("t")));
    return ChooseRegion(sandbox_.vm(), advice_, entry, EntryKind::kWord);
  }
  Function Build(const std::string& source) {
    Region region = Choose(source);
    PlaceStackChecks(region, machine_, /*cautious=*/false);
    return BuildValues(region, machine_, advice_);
  }
  Function Optimised(const std::string& source) {
    Function function = Build(source);
    Optimise(function, machine_.memory_span);
    return function;
  }

  vm::Sandbox sandbox_;
  vm::Machine& machine_ = sandbox_.vm().machine();
  Advice advice_{sandbox_.vm(), nullptr};
};

int Count(const Region& region, RegionBlock::End end) {
  return static_cast<int>(
      std::count_if(region.blocks.begin(), region.blocks.end(),
                    [&](const RegionBlock& b) { return b.end == end; }));
}

// With `in_loop`, only in the blocks that run more often than the entry.
int Count(const Function& function, Opcode op, bool in_loop = false) {
  int count = 0;
  for (const Block& block : function.blocks) {
    if (in_loop && block.frequency <= 1.5 * function.blocks[0].frequency)
      continue;
    for (const ValueId id : block.code) count += function[id].op == op ? 1 : 0;
  }
  return count;
}

TEST_F(PassesTest, SmallCalleesAreInlinedAndRecursionIsNot) {
  EXPECT_EQ(Count(Choose(": a 1+ ; : b a a ; : t b b ;"), RegionBlock::kCall),
            0);
  EXPECT_GT(Count(Choose(": t dup if 1- recurse then ;"), RegionBlock::kCall),
            0);
}

TEST_F(PassesTest, OnlyReachingBelowTheRegionsOwnFrameLeaves) {
  EXPECT_EQ(
      Count(Choose(": a r> drop ; : t >r r> drop a 1 ;"), RegionBlock::kLeave),
      0);
  EXPECT_EQ(Count(Choose(": t r> drop ;"), RegionBlock::kLeave), 1);
}

TEST_F(PassesTest, ADeferredWordIsGuardedWithTheGeneralCallBehind) {
  const Region region = Choose(": a 1 ; defer d ' a is d : t d ;");
  EXPECT_EQ(Count(region, RegionBlock::kGuard), 1);
  EXPECT_EQ(Count(region, RegionBlock::kCallIndirect), 1);
  EXPECT_EQ(Count(region, RegionBlock::kCall), 0);
}

TEST_F(PassesTest, ALoopKeepsItsItemsInRegistersAndHasNoStackChecks) {
  Function function = Optimised(
      ": t {: k :} 0 swap 0 do i k * + dup 1 and if swap then 1e f+ loop ;");
  for (const Opcode op : {kStackLoad, kStackStore, kCheckItems, kCheckRoom}) {
    EXPECT_EQ(Count(function, op, /*in_loop=*/true), 0);
  }
  EXPECT_EQ(Count(function, kCheckRequests, /*in_loop=*/true), 1);
  EXPECT_EQ(Allocate(function).frame_cells, 0);
}

TEST_F(PassesTest, ALoopThatEatsTheStackChecksEachRound) {
  EXPECT_EQ(
      Count(Build(": t begin + dup until ;"), kCheckItems, /*in_loop=*/true),
      1);
}

TEST_F(PassesTest, ConstantsFoldThroughCallsAndBranches) {
  const Function function =
      Optimised(": a 3 * ; : t 4 a 12 = if 7 else 0 @ then 2 / ;");
  for (const Opcode op : {kMultiply, kBranch, kLoad, kDivide, kGuard}) {
    EXPECT_EQ(Count(function, op), 0);
  }
}

TEST_F(PassesTest, AComparisonIsFusedWithItsBranch) {
  const Function function = Optimised(": t < 0= if 1 else 2 then ;");
  EXPECT_EQ(Count(function, kCompare), 0);
  EXPECT_EQ(Count(function, kBranch), 1);
}

TEST_F(PassesTest, AFlagThatIsOnlyTestedIsNeverMade) {
  const Function function = Optimised(
      ": a 9 > if 5 < exit then drop false ; : t a 0= if 1 else 2 then ;");
  EXPECT_EQ(Count(function, kCompare), 0);
  EXPECT_EQ(Count(function, kBranch), 2);
}

TEST_F(PassesTest, AddressChecksAreSharedOrProvedNeedless) {
  EXPECT_EQ(Count(Optimised(": t dup @ over 8 + @ + swap 16 + ! ;"), kGuard),
            1);
  EXPECT_EQ(
      Count(Optimised("create b 99 allot : t 7 and cells b + @ ;"), kGuard), 0);
}

TEST_F(PassesTest, ALoadIsReusedUntilAStoreMayHaveChangedIt) {
  EXPECT_EQ(Count(Optimised("variable v variable w : t v @ w ! v @ ;"), kLoad),
            1);
  EXPECT_EQ(Count(Optimised(": t v @ swap ! v @ ;"), kLoad), 2);
}

}  // namespace
}  // namespace forthsight::jit
