// Keeps compiling from costing more than it can have earned. A program that has
// run only briefly, or in thousands of words a little each, gets only a share
// of its time spent on compiling; a word that has done much work by itself has
// paid for its own.

#ifndef FORTHSIGHT_JIT_RUNTIME_BUDGET_H_
#define FORTHSIGHT_JIT_RUNTIME_BUDGET_H_

#include <algorithm>
#include <chrono>
#include <cstdint>

namespace forthsight::jit {

inline int64_t Nanoseconds() {
  return std::chrono::nanoseconds(
             std::chrono::steady_clock::now().time_since_epoch())
      .count();
}

class Budget {
 public:
  // The visits that make it hot. A small one does less at each, and is likely
  // to be inlined in its caller instead.
  static uint32_t VisitsFor(uint32_t patience, uint32_t instructions) {
    constexpr uint32_t kUsualSize = 64;
    return 1 + (patience - 1) * kUsualSize /
                   std::clamp<uint32_t>(instructions, 4, kUsualSize);
  }

  // Whether to compile what has been visited this often. The warmer it is, the
  // larger the share of the running time that may go to compiling.
  // A `young` word is cold, and was defined while hot code ran: it may be one
  // of thousands.
  bool Allows(uint32_t visits, uint32_t hot_at, bool young = false) const {
    if (visits / kPaysItsWay >= hot_at) return true;
    const double warmth = static_cast<double>(visits) / hot_at;
    const auto running = static_cast<double>(Nanoseconds() - start_ - spent_);
    if (young) return static_cast<double>(spent_) < running * kColdShare;
    double share = warmth < 1 ? kColdShare : kHotShare * warmth;
    if (regions_ < kUsualRegions) share += kEarlyShare;
    return static_cast<double>(spent_) < kAdvance + running * share;
  }
  void Spend(int64_t nanoseconds) {
    spent_ += nanoseconds;
    ++regions_;
  }

 private:
  static constexpr double kAdvance = 4e6;
  // Most programs need no more regions, and are best compiled without delay.
  static constexpr int kUsualRegions = 250;
  static constexpr double kEarlyShare = 4;
  static constexpr double kColdShare = 0.05;
  static constexpr double kHotShare = 0.25;
  static constexpr uint32_t kPaysItsWay = 8;

  const int64_t start_ = Nanoseconds();
  int64_t spent_ = 0;
  int regions_ = 0;
};

}  // namespace forthsight::jit

#endif  // FORTHSIGHT_JIT_RUNTIME_BUDGET_H_
