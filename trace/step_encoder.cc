#include "trace/step_encoder.h"

#include <array>
#include <utility>

namespace forthsight::trace {

uint32_t StepEncoder::AddCode(WordId function,
                              std::span<const WordId> opcodes) {
  const size_t first = slots_.size();
  // One more, so that no report runs on into the next function.
  slots_.resize(first + opcodes.size() + 1);
  for (size_t i = 0; i < opcodes.size(); ++i) {
    slots_[first + i].function = function;
    if (opcodes[i] != kNone) slots_[first + i].site = next_site_++;
  }
  uint32_t next = 0;
  for (size_t i = first + opcodes.size(); i-- > first;) {
    if (slots_[i].site == kNone) continue;
    slots_[i].straight = slots_[i + 1].straight + 1;
    slots_[i].next = std::exchange(next, kFirstSlot + i);
  }
  return kFirstSlot + first;
}

const char* StepEncoder::ProblemWith(Report report) const {
  const size_t index = report.first - kFirstSlot;
  return index < slots_.size() &&
                 slots_[index + slots_[index].straight].function != kNone
             ? "an event's site is an operand"
             : "an event's site is in no function";
}

absl::Status StepEncoder::Add(std::span<const Report> reports,
                              Segment& segment) {
  // A report takes at most a RETURN, a CALL and a RUN.
  std::array<char, 3 * kMostStepBytes * kMostReports> bytes;
  char* end = bytes.data();
  const std::span<const Slot> slots = slots_;
  uint32_t events = segment.events;
  // The last RUN, which grows if the next report only skips operands.
  char* run = end;
  uint32_t run_events = 0;
  uint32_t expected = 0;
  const char* problem = nullptr;

  for (const Report report : reports) {
    const uint32_t index = report.first - kFirstSlot;
    const uint32_t count = report.end - report.first;
    if (index < slots.size() && count - 1 < slots[index].straight) {
      if (report.first != expected) {
        const Slot slot = slots[index];
        // To be in another function without a call is a tail call.
        const WordId running = std::exchange(frames_.back(), slot.function);
        const bool enters = running != slot.function;
        if (enters && running != kNone) ++returns_;
        if (returns_ > 0)
          end = PackStep(Step::kReturn, std::exchange(returns_, 0), end);
        run = PackStep(enters ? Step::kCall : Step::kGo, slot.site, end);
        run_events = 0;
      }
      expected = slots[index + count - 1].next;
      events += count;
      end = PackStep(Step::kRun, run_events += count, run);
      continue;
    }
    expected = 0;
    if (report.first == kCallMark && count == 1) {
      frames_.push_back(kNone);
      if (frames_.size() > kMaxCallDepth) problem = "calls nest 2^24 deep";
    } else if (report.first == kReturnMark && count == 1) {
      if (depth() == 0) {
        problem = "there is a return with no call";
        break;
      }
      if (frames_.back() != kNone) ++returns_;
      frames_.pop_back();
    } else if (count != 0) {
      problem = ProblemWith(report);
    }
    if (problem != nullptr) break;
  }
  segment.packed_steps.append(bytes.data(), end);
  segment.events = events;
  return problem == nullptr ? absl::OkStatus()
                            : absl::InvalidArgumentError(problem);
}

}  // namespace forthsight::trace
