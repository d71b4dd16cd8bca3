// Where one thread of CountEdges() adds up edges. The common ones go in arrays
// by site, which hold one fold at a time; the rest go in hash tables.

#ifndef FORTHSIGHT_TRACE_EDGE_TALLY_H_
#define FORTHSIGHT_TRACE_EDGE_TALLY_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "trace/edge_counts.h"
#include "trace/program.h"

namespace forthsight::trace {

using SuccessionTally =
    absl::flat_hash_map<std::pair<uint32_t, uint32_t>, FoldCounts>;

// Sorts the successions, and adds each one's counts to the heat of its `to`.
std::vector<Succession> ListSuccessions(const SuccessionTally& tally,
                                        std::vector<FoldCounts>& heat);

class EdgeTally {
 public:
  explicit EdgeTally(const Program& program);

  void Add(Position from, Edge::Kind kind, bool taken, Position to,
           uint64_t count) {
    if (kind == Edge::Kind::kFlow && from.target == kNone &&
        to.target == kNone) {
      departures_[from.site][taken ? 1 : 0] += count;
    } else if (kind == Edge::Kind::kReturn && IsUsualReturn(from)) {
      departures_[from.site][0] += count;
      arrivals_[to.site] += count;
    } else {
      AddRare(from, kind, taken, to, count);
    }
  }

  // For an imported trace.
  void AddTransition(WordId from, WordId to) {
    ++transitions_[{from, to}][fold_];
  }

  // At most as many as List() will give.
  size_t transition_count() const { return transitions_.size(); }

  // What is added from now on belongs to `fold`.
  void SetFold(int fold);
  void Merge(EdgeTally& other);
  // Fills in `edges` and `transitions`, and adds the latter to `heat`.
  void List(EdgeCounts& counts);

 private:
  // An Edge's fields in order, without its counts.
  using Key = std::tuple<SiteId, TargetId, Edge::Kind, bool, SiteId, TargetId>;

  // A usual return is made by the word that most definitions end with. So its
  // two ends can be counted apart, and still tell which word followed which.
  bool IsUsualReturn(Position from) const {
    return from.target == kNone && program_.sites[from.site].word == exit_;
  }
  void AddRare(Position from, Edge::Kind kind, bool taken, Position to,
               uint64_t count);
  void AddDepartures(SiteId site, bool taken, uint64_t count);
  void EmptyArrays();

  const Program& program_;
  const WordId exit_;
  int fold_ = 0;
  std::vector<std::array<uint64_t, 2>> departures_;  // By site, then `taken`.
  std::vector<uint64_t> arrivals_;  // The usual returns to each site.
  absl::flat_hash_map<Key, FoldCounts> edges_;
  // Only those that `edges_` cannot tell.
  SuccessionTally transitions_;
};

}  // namespace forthsight::trace

#endif  // FORTHSIGHT_TRACE_EDGE_TALLY_H_
