// The fast path of BuildCallTree(). From a place, which is a node and a
// position, the next few branch bits fix a stretch of events and the nodes that
// they belong to. Each stretch is worked out once. After that, taking it is one
// lookup and one increment, and Drain() charges the tree for all at once.
//
// Wherever no shortcut fits, the walker goes on, and it alone finds errors.

#ifndef FORTHSIGHT_REPORT_SHORTCUTS_H_
#define FORTHSIGHT_REPORT_SHORTCUTS_H_

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "report/call_tree.h"
#include "report/growing_tree.h"
#include "trace/program.h"
#include "trace/segment.h"
#include "trace/walker.h"

namespace forthsight::report {

// Where in the tree the walk is.
struct TreeCursor {
  NodeId node = GrowingTree::kRoot;
  // The node that made each call on the walker's call stack.
  std::vector<NodeId> callers;
};

class Shortcuts {
 public:
  Shortcuts(const trace::Program& program, GrowingTree& tree);

  // Moves both cursors on, to `limit` events at most.
  void Advance(const trace::Segment& segment, uint32_t limit,
               trace::Cursor& cursor, TreeCursor& in_tree);

  // From now on, leaves it to the walker to enter and leave `word`. So too with
  // every call that goes back up the path.
  void Avoid(WordId word);
  bool Avoids(NodeId node) const { return avoided_[tree_.node(node).word]; }

  // Charges the tree for the stretches taken, and forgets them.
  void Drain();

 private:
  static constexpr int kBits = 4;
  static constexpr uint32_t kWindows = 1 << kBits;
  static constexpr int kMaxOpenCalls = 4;

  // 0 is no place.
  using PlaceId = uint32_t;
  // The node and the site together, which hashes faster; and the target.
  using PlaceKey = std::pair<uint64_t, trace::TargetId>;

  // A return and an indirect call lead to one more event, whose place the
  // stretch cannot know.
  enum class Ending : uint8_t { kUnknown, kPlace, kReturn, kIndirect };

  struct Place {
    NodeId node = kNone;
    trace::Position position;
    // The last indirect call from here, and where it led.
    trace::TargetId target = kNone;
    PlaceId performed = 0;
    // The events here that were the ending of a stretch.
    uint64_t arrivals = 0;
  };

  struct alignas(32) Stretch {
    // Where the calls that it leaves open will return to.
    std::array<PlaceId, kMaxOpenCalls> open = {};
    uint64_t taken = 0;
    PlaceId last = 0;
    uint8_t events = 0;  // With the ending's.
    uint8_t bits = 0;
    uint8_t open_count = 0;
    Ending ending = Ending::kUnknown;
  };

  PlaceId PlaceOf(NodeId node, trace::Position position);
  PlaceId Perform(PlaceId from, trace::TargetId target);
  // Works out stretch number `index`, as far as `most` events, and charges the
  // tree for it `times`.
  Stretch Follow(size_t index, uint8_t most, uint64_t times);
  Stretch& Stump(size_t index, uint8_t events);
  bool Full() const;
  void Clear();

  const trace::Program& program_;
  GrowingTree& tree_;
  std::vector<bool> avoided_;  // By word.
  std::vector<Place> places_;
  // For each place, one for each value of the next kBits bits.
  std::vector<Stretch> stretches_;
  // The beginnings of stretches that an escape cut short, by number and length.
  absl::flat_hash_map<std::pair<uint32_t, uint8_t>, Stretch> stumps_;
  absl::flat_hash_map<PlaceKey, PlaceId> place_ids_;
};

}  // namespace forthsight::report

#endif  // FORTHSIGHT_REPORT_SHORTCUTS_H_
