#include "vm/io/stream.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <memory>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "gtest/gtest.h"
#include "vm/io/devices.h"

namespace forthsight::vm {
namespace {

class CountingHost final : public Stream::Host {
 public:
  void BeginWait(bool /*for_input*/) override { ++waits; }
  void EndWait() override { --waits; }
  bool Interrupted() override { return interrupted; }

  int waits = 0;
  bool interrupted = false;
};

// A pipe at its worst: it moves a few bytes at a time, between signals.
class Trickle final : public Device {
 public:
  explicit Trickle(Buffering buffering)
      : Device({.readable = true,
                .writable = true,
                .may_block = true,
                .buffering = buffering}) {}

  Cell Read(char* to, size_t size) override {
    if (random_() % 3 == 0) return Stream::kInterrupted;
    const size_t count = held.copy(to, std::min(size, Few()));
    held.erase(0, count);
    return Signed(count);
  }
  Cell Write(std::string_view bytes) override {
    if (failure != 0) return failure;
    if (random_() % 3 == 0) return Stream::kInterrupted;
    bytes = bytes.substr(0, Few());
    held += bytes;
    return std::ssize(bytes);
  }

  std::string held;
  Cell failure = 0;

 private:
  size_t Few() { return 1 + random_() % 5; }

  std::mt19937 random_{1};
};

TEST(StreamTest, LinesComeBackHoweverTheBytesAreCut) {
  using enum Device::Buffering;
  std::mt19937 random(1);
  for (const Device::Buffering buffering : {kNone, kLines, kFull}) {
    CountingHost host;
    Stream stream(std::make_shared<Trickle>(buffering), host);
    std::vector<std::string> lines;
    for (int i = 0; i < 300; ++i) {
      const char* const ends[] = {"\n", "\r\n", "\r"};
      lines.emplace_back(1 + random() % (i % 100 == 0 ? 20'000 : 9),
                         'a' + i % 26);
      ASSERT_EQ(stream.Write(lines.back() + ends[random() % 3]), 0);
    }
    std::vector<std::string> read;
    for (std::string line; stream.ReadLine(line);) read.push_back(line);
    EXPECT_TRUE(read == lines);
    EXPECT_EQ(host.waits, 0);
  }
}

TEST(StreamTest, AQuietFailureIsReportedOnceByTheNextFlush) {
  CountingHost host;
  const auto device = std::make_shared<Trickle>(Device::Buffering::kFull);
  Stream stream(device, host);
  ASSERT_EQ(stream.Write("lost"), 0);
  device->failure = IorFromErrno(ENOSPC);
  stream.FlushQuietly();
  device->failure = 0;
  stream.FlushQuietly();
  ASSERT_EQ(stream.Write("kept"), 0);
  EXPECT_EQ(stream.Flush(), IorFromErrno(ENOSPC));
  EXPECT_EQ(stream.Close(), 0);
  EXPECT_EQ(device->held, "kept");
}

TEST(StreamTest, SharesACStreamWithItsHost) {
  int ends[2];
  ASSERT_EQ(pipe(ends), 0);
  FILE* shared = fdopen(ends[0], "r");
  CountingHost host;
  Stream stream(StdioInput(shared), host);
  EXPECT_FALSE(stream.Ready());
  ASSERT_EQ(write(ends[1], "abc", 3), 3);
  EXPECT_EQ(getc(shared), 'a');
  EXPECT_TRUE(stream.Ready());
  EXPECT_EQ(stream.Get(), 'b');
  EXPECT_EQ(getc(shared), 'c');
  EXPECT_FALSE(stream.Ready());
  host.interrupted = true;
  EXPECT_EQ(stream.Get(), Stream::kEnd);
  EXPECT_EQ(stream.TakeError(), Stream::kInterrupted);
  fclose(shared);
  close(ends[1]);
}

}  // namespace
}  // namespace forthsight::vm
