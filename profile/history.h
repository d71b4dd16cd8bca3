// The last 16 decisions in one number: four bits for each, newest lowest. A
// branch is 0 if not taken and 1 if taken. An indirect call is 2 to 15, from
// its target's key. Before the first decision all bits are 0.

#ifndef FORTHSIGHT_PROFILE_HISTORY_H_
#define FORTHSIGHT_PROFILE_HISTORY_H_

#include <cstdint>
#include <string_view>

#include "profile/event.h"
#include "profile/knobs.h"

namespace forthsight::profile {

inline constexpr int kBitsPerDecision = 4;

// What an indirect call to this word adds to the history.
uint8_t OutcomeOfTarget(std::string_view key);

constexpr uint64_t WithOutcome(uint64_t history, uint8_t outcome) {
  return history << kBitsPerDecision | outcome;
}

// The history after the transition from `from` to `to`. `target_outcome` is
// OutcomeOfTarget of to's key.
inline uint64_t AfterTransition(uint64_t history, const Event& from,
                                const Event& to, uint8_t target_outcome) {
  if (from.decision == Decision::kNone) return history;
  if (from.decision == Decision::kIndirect) {
    return WithOutcome(history, target_outcome);
  }
  return WithOutcome(history, to.Follows(from) ? 0 : 1);
}

constexpr uint64_t LastDecisions(uint64_t history, int length) {
  return length >= kMaxHistory
             ? history
             : history & ((uint64_t{1} << (length * kBitsPerDecision)) - 1);
}

// A history that has no row falls back to this many decisions, and so on to 0.
constexpr int ShorterHistory(int length) { return length * 2 / 3; }

}  // namespace forthsight::profile

#endif  // FORTHSIGHT_PROFILE_HISTORY_H_
