// Traces written by releases 1.0 and 1.1. They and these figures must never change.

#include <zlib.h>

#include <algorithm>
#include <string>

#include "gtest/gtest.h"
#include "trace/dump.h"
#include "trace/reader.h"
#include "trace/walker.h"

namespace forthsight::trace {
namespace {

Trace Frozen(const std::string& name) {
  return Trace::Open("testdata/frozen/" + name + ".fstrace").value();
}

std::string Dump(const Trace& trace) {
  std::string text;
  EXPECT_TRUE(DumpText(trace, proto::AppendTo(text)).ok());
  EXPECT_EQ(std::count(text.begin(), text.end(), '\n'), trace.events());
  return text;
}

TEST(FrozenTrace, Recorded) {
  const Trace trace = Frozen("v1");
  EXPECT_TRUE(trace.complete() && trace.timed() && !trace.limited());
  EXPECT_EQ(trace.events(), 13'535);
  EXPECT_EQ(trace.lookups(), 90);
  EXPECT_EQ(trace.program().sources.at(1).lines.at(4), "defer step");
  const std::string text = Dump(trace);
  EXPECT_EQ(
      crc32_z(0, reinterpret_cast<const Bytef*>(text.data()), text.size()),
      0x33a55e0f);

  struct : Visitor {
    void OnSample(Position, uint64_t nanoseconds) { total += nanoseconds; }
    uint64_t total = 0;
  } time;
  EXPECT_TRUE(Walk(trace, time).ok());
  EXPECT_EQ(time.total, 13'434'281);
}

TEST(FrozenTrace, LimitedAndImported) {
  const Trace limited = Frozen("v1-limited");
  const Trace imported = Frozen("v1-imported");
  EXPECT_TRUE(limited.complete() && limited.limited());
  EXPECT_TRUE(imported.complete() && imported.imported());
  EXPECT_EQ(limited.events(), 200);
  EXPECT_EQ(imported.events(), 300);
  const std::string whole = Dump(Frozen("v1"));
  EXPECT_TRUE(whole.starts_with(Dump(limited)));
  EXPECT_TRUE(whole.starts_with(Dump(imported)));
}

TEST(FrozenTrace, TheEndOfARun) {
  const Trace trace = Frozen("v2-last");
  EXPECT_TRUE(trace.complete() && !trace.limited());
  EXPECT_EQ(trace.skipped_events(), 279'718);
  EXPECT_EQ(trace.events(), 140'332);
  EXPECT_EQ(trace.start().calls.size(), 5);
  EXPECT_EQ(trace.start().starts.size(), 2);
  const std::string text = Dump(trace);
  EXPECT_EQ(
      crc32_z(0, reinterpret_cast<const Bytef*>(text.data()), text.size()),
      0xc8cb5f6b);
}

}  // namespace
}  // namespace forthsight::trace
