// The fast path of CountEdges(). From a given position, the next few branch
// bits fix a whole chain of events, through calls and the returns that match
// them. Each chain is worked out once; after that, taking it is one table
// lookup and one increment. Drain() turns the counts of chains into edges.
//
// A chain is only ever a shortcut: wherever none fits, the walker takes over,
// and it alone decides what is an error.

#ifndef FORTHSIGHT_TRACE_CHAIN_CACHE_H_
#define FORTHSIGHT_TRACE_CHAIN_CACHE_H_

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "trace/edge_tally.h"
#include "trace/program.h"
#include "trace/segment.h"
#include "trace/walker.h"

namespace forthsight::trace {

class ChainCache {
 public:
  ChainCache(const Program& program, EdgeTally& tally);

  // Moves `cursor` on by whole chains, to `limit` events at most. Gives true if
  // it stopped because the next chain would pass the limit.
  bool Advance(const Segment& segment, uint32_t limit, Cursor& cursor);

  // Adds to the tally the chains taken since the last call.
  void Drain();

 private:
  static constexpr int kBits = 7;
  static constexpr uint32_t kRowSize = 1 << kBits;
  static constexpr int kMaxPushes = 4;

  // A row is a position, with a link for each value of the next kBits bits.
  // Row 0 and chain 0 stand for one that has not been made yet.
  using RowId = uint16_t;

  // After its last whole edge, a chain may take one more event whose position
  // depends on the call stack or on the segment's targets.
  enum class Ending : uint8_t { kNothing, kReturn, kIndirect };

  // All that the next lookup waits for, apart from the rest of the chain.
  struct Link {
    uint32_t chain = 0;
    RowId last_row = 0;
    uint8_t bits = 0;
    Ending ending = Ending::kNothing;
  };

  struct alignas(32) Chain {
    std::array<SiteId, kMaxPushes> pushes = {};  // The calls still open.
    uint64_t count = 0;
    uint16_t events = 0;  // With the ending's. 0 if it leads nowhere.
    uint16_t push_count = 0;
    RowId first_row = 0;
    uint16_t window = 0;  // The bits that it was made from.
  };

  struct IndirectEdge {
    TargetId target = kNone;
    RowId from = 0;
    RowId to = 0;
    uint64_t count = 0;
  };

  // Where a chain ends, as Follow() finds it.
  struct Path {
    Chain chain;
    Link link;
    Position last;
  };

  // The state of the inner loop.
  struct Progress {
    RowId row;
    uint32_t events;
    uint32_t branches;
    uint32_t targets;
    uint32_t depth;
  };

  enum class Stop {
    kNeedsChain,
    kNeedsReturnRow,
    kNeedsTarget,
    kAtLimit,
    kStuck
  };

  Stop TakeChains(const Segment& segment, uint32_t limit, State& state,
                  Progress& progress);
  bool Provide(Stop stop, const Segment& segment, const State& state,
               const Progress& progress);

  template <typename OnEdge>
  Path Follow(Position from, uint32_t window, OnEdge on_edge) const;
  RowId RowOf(Position position);
  void AddChain(RowId row, uint32_t window);
  void Drain(IndirectEdge& edge);
  void Clear();

  const Program& program_;
  EdgeTally& tally_;
  std::vector<Position> rows_;
  std::vector<Link> links_;
  std::vector<Chain> chains_;
  std::vector<RowId> site_rows_;
  absl::flat_hash_map<std::pair<SiteId, TargetId>, RowId> target_rows_;
  std::vector<IndirectEdge> indirect_edges_;  // A direct-mapped cache.
};

}  // namespace forthsight::trace

#endif  // FORTHSIGHT_TRACE_CHAIN_CACHE_H_
