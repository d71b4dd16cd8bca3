#include "jit/frontend/inlining.h"

namespace forthsight::jit {
namespace {

constexpr int kDeepestInlining = 16;
// A callee this small takes no more code than the call would.
constexpr int kTinyCallee = 8;
struct InliningLimits {
  int callee;
  int region;
};
constexpr InliningLimits kProfiledLimits = {250, 3000};
constexpr InliningLimits kGuessedLimits = {50, 500};
// A small word is inlined in itself, to a depth that falls as it grows.
constexpr int kLargestRecursion = 400;
// Through a dispatch, each level multiplies the copies by its targets.
constexpr int kMostDispatchedCopies = 2;
// Compiling one instruction takes about as long as inlining saves on this many
// calls.
constexpr double kCallsPerInstruction = 5000;
constexpr double kGuessedDepth = 8;
// A call costs this much more just after a jump that was hard to predict.
constexpr double kWorthOfDispatched = 2.5;
// With a leaf inlined no call is left, so values can stay in registers.
constexpr double kWorthOfLeaf = 6;

// Whether a call of it did so much in training that the call's cost is lost.
bool RunsLong(Advice& advice, vm::SiteId callee, int size) {
  constexpr double kRounds = 3;
  return advice.DefinitionAt(callee).events >
         kRounds * size * advice.At(callee).arrivals();
}

}  // namespace

const char* WhyNotInline(Advice& advice, vm::Machine& machine,
                         const Frames& frames, const Candidate& call) {
  if (frames.Calls(call.shape) >= kDeepestInlining) {
    return "called: the calls nest too deeply";
  }
  const vm::SiteInfo* info = machine.info();
  int copies = 0;
  for (int shape = call.shape; shape != Frames::kBottom;
       shape = frames.Pop(shape)) {
    if (Frames::IsInlined(frames.Top(shape)) &&
        info[Index(frames.Top(shape))].code == info[Index(call.callee)].code)
      ++copies;
  }
  const int size = advice.SizeFrom(call.callee);
  const bool informed = advice.uses().inlining;
  const InliningLimits limits =
      informed && advice.DefinitionAt(call.region_entry).profiled
          ? kProfiledLimits
          : kGuessedLimits;
  if ((copies > 0 && size << copies > kLargestRecursion) ||
      (call.dispatched && copies >= kMostDispatchedCopies))
    return "called: it is recursive";
  double frequency = informed ? call.frequency : kGuessedCalls;
  if (informed && advice.DefinitionAt(call.callee).profiled)
    frequency *= advice.scale();
  // A word that has become hot, and calls itself, is a loop of a kind.
  if (call.callee == call.region_entry &&
      !advice.DefinitionAt(call.callee).profiled)
    frequency = kGuessedCalls * kGuessedDepth;
  if (informed && call.dispatched) frequency *= kWorthOfDispatched;
  if (advice.IsLeaf(call.callee) && !RunsLong(advice, call.callee, size))
    frequency *= kWorthOfLeaf;
  const bool tiny = size <= kTinyCallee;
  if (call.region_size + size > limits.region * (tiny ? 2 : 1)) {
    return "called: the region is full";
  }
  if (tiny) {
    const double least = advice.IsLeaf(call.callee) ? 0 : kCallsPerInstruction;
    return frequency > least ? nullptr : "called: it is cold";
  }
  if (size > limits.callee) return "called: it is too large";
  if (frequency < size * kCallsPerInstruction) {
    return "called: it is too cold for its size";
  }
  return nullptr;
}

}  // namespace forthsight::jit
