#include "report/call_tree.h"

#include <algorithm>
#include <utility>

#include "report/growing_tree.h"
#include "report/shortcuts.h"
#include "trace/walker.h"

namespace forthsight::report {
namespace {

using trace::Position;
using trace::SiteId;

// Over fewer events than this, shortcuts do not repay the cost of starting.
constexpr uint32_t kLeastEventsToSkip = 32;

class TreeVisitor : public trace::Visitor {
 public:
  TreeVisitor(const trace::Program& program, const TreeLimits& limits)
      : program_(program),
        growing_(program, limits),
        shortcuts_(program, growing_),
        imported_heat_(program.words.size()) {}

  void OnRun(SiteId first, uint32_t count) {
    Charge({first + count - 1}, count);
  }
  void OnPerform(Position at) { Charge(at, 1); }
  void OnWord(WordId word) { ++imported_heat_[word]; }

  void OnCall(Position from, SiteId) {
    at_.callers.push_back(at_.node);
    at_.node = growing_.Call(at_.node, from, 1);
  }
  void OnReturn(Position, SiteId) {
    at_.node = at_.callers.back();
    at_.callers.pop_back();
  }
  void OnStrayReturn(Position, SiteId to, uint32_t popped) {
    if (popped > 0) at_.node = at_.callers[at_.callers.size() - popped];
    OnDiscard(popped);
    at_.node = growing_.Resume(at_.node, to);
  }
  void OnDiscard(uint32_t popped) {
    at_.callers.resize(at_.callers.size() - popped);
  }

  void OnStart(Position from, trace::TargetId) {
    const NodeId outer = at_.node;
    if (const WordId starter = program_.WordAt(from); starter != kNone) {
      // One EVALUATE starts many words, but is entered once.
      at_.node = growing_.Enter(outer, starter, starter_ == kNone ? 1 : 0);
    }
    starts_.push_back({outer, at_.node});
  }
  void OnFinish(Position, uint32_t popped) {
    OnDiscard(popped);
    at_.node = starts_.back().outer;
    starter_ = starts_.back().starter;
    starts_.pop_back();
  }

  void OnSample(Position at, uint64_t nanoseconds) {
    growing_.self(starter_ == kNone ? at_.node : starter_).nanoseconds +=
        nanoseconds;
    tree_.samples[at] += nanoseconds;
  }

  void OnSegment(const trace::Segment&) { no_skip_before_ = 0; }
  void Skip(const trace::Segment& segment, uint32_t limit,
            trace::Cursor& cursor) {
    if (limit - cursor.events < kLeastEventsToSkip ||
        cursor.events < no_skip_before_ || starter_ != kNone) {
      return;
    }
    if (shortcuts_.Advance(segment, limit, cursor, at_)) {
      no_skip_before_ = limit;
    }
    tree_.last_event = cursor.state.position;
  }

  CallTree Finish() {
    shortcuts_.Drain();
    for (WordId word = 0; word < imported_heat_.size(); ++word) {
      const uint64_t heat = imported_heat_[word];
      if (heat == 0) continue;
      growing_.self(growing_.Enter(GrowingTree::kRoot, word, heat)).events =
          heat;
    }
    growing_.Finish(tree_);
    return std::move(tree_);
  }

 private:
  struct Start {
    NodeId outer;
    NodeId starter;
  };

  void Charge(Position last, uint32_t events) {
    growing_.self(at_.node).events += events;
    tree_.last_event = last;
    starter_ = kNone;
  }

  const trace::Program& program_;
  GrowingTree growing_;
  Shortcuts shortcuts_;
  CallTree tree_;
  TreeCursor at_;
  std::vector<Start> starts_;
  // From the end of a started word to the next event, the node that started it.
  NodeId starter_ = kNone;
  uint32_t no_skip_before_ = 0;
  std::vector<uint64_t> imported_heat_;
};

}  // namespace

absl::StatusOr<CallTree> BuildCallTree(const trace::Trace& trace,
                                       const TreeLimits& limits) {
  TreeVisitor visitor(trace.program(), limits);
  if (absl::Status status = Walk(trace, visitor); !status.ok()) return status;
  return visitor.Finish();
}

std::vector<WordId> PathTo(const CallTree& tree, NodeId node) {
  std::vector<WordId> path;
  for (; node != kNone; node = tree.nodes[node].parent) {
    path.push_back(tree.nodes[node].word);
  }
  std::reverse(path.begin(), path.end());
  return path;
}

}  // namespace forthsight::report
