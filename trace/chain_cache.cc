#include "trace/chain_cache.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "trace/limits.h"

namespace forthsight::trace {
namespace {

constexpr uint16_t kMaxChainEvents = 255;
// When either is reached, the cache is drained and begins again.
constexpr size_t kMaxRows = size_t{1} << 15;
constexpr size_t kMaxChains = size_t{1} << 19;
constexpr int kIndirectSlotBits = 12;
// How far the call stack can grow in one call of Advance().
constexpr size_t kSpareCalls = 64;

// At least 57 bits, from `index` on.
uint64_t BitsAt(const char* bits, uint32_t index) {
  static_assert(std::endian::native == std::endian::little);
  uint64_t window;
  std::memcpy(&window, bits + index / 8, sizeof window);
  return window >> index % 8;
}

uint32_t IndirectSlot(uint32_t row, TargetId target) {
  // The target is known long before the row, so only it is multiplied.
  return (row ^ (target * 0x9e3779b1U >> (32 - kIndirectSlotBits))) %
         (1U << kIndirectSlotBits);
}

}  // namespace

ChainCache::ChainCache(const Program& program, EdgeTally& tally)
    : program_(program), tally_(tally) {
  // Address space only: pages are touched as rows are made.
  links_.reserve(kRowSize << 12);
  Clear();
}

void ChainCache::Clear() {
  rows_.assign(1, {});
  links_.assign(kRowSize, {});
  chains_.assign(1, {});
  site_rows_.assign(program_.sites.size(), 0);
  target_rows_.clear();
  indirect_edges_.assign(size_t{1} << kIndirectSlotBits, {});
}

bool ChainCache::Advance(const Segment& segment, uint32_t limit,
                         Cursor& cursor) {
  State& state = cursor.state;
  const size_t depth = state.calls.size();
  if (depth == 0 || depth + kSpareCalls > kMaxCallDepth) return false;
  state.calls.resize(depth + kSpareCalls);

  Progress progress = {0, cursor.events, cursor.branches, cursor.targets,
                       static_cast<uint32_t>(depth)};
  Stop stop;
  do {
    if (rows_.size() >= kMaxRows || chains_.size() >= kMaxChains) {
      Drain();
      Clear();
    }
    progress.row = RowOf(state.position);
    stop = TakeChains(segment, limit, state, progress);
    state.position = rows_[progress.row];
  } while (Provide(stop, segment, state, progress));

  state.calls.resize(progress.depth);
  cursor.events = progress.events;
  cursor.branches = progress.branches;
  cursor.targets = progress.targets;
  return stop == Stop::kAtLimit;
}

// Whether a chain returns is as hard to predict as the program's own branches,
// so it is handled with arithmetic. Every `if` but the indirect one is rare.
ChainCache::Stop ChainCache::TakeChains(const Segment& segment, uint32_t limit,
                                        State& state, Progress& progress) {
  const Link* const links = links_.data();
  Chain* const chains = chains_.data();
  const RowId* const site_rows = site_rows_.data();
  uint64_t* const arrivals = tally_.arrivals();
  SiteId* const calls = state.calls.data();
  IndirectEdge* const indirect_edges = indirect_edges_.data();
  const TargetId* const targets_end =
      segment.targets.data() + segment.targets.size();
  const char* const bits = segment.branches.data();
  const uint32_t branch_count = segment.branch_count;
  const uint32_t least_depth =
      std::max(state.starts.empty() ? 0 : state.starts.back().call_depth, 1U);
  const auto depth_range =
      static_cast<uint32_t>(state.calls.size() - kMaxPushes - least_depth);

  uint32_t row = progress.row;
  uint32_t events_left = limit - progress.events;
  uint32_t branches = progress.branches;
  const TargetId* next_target = segment.targets.data() + progress.targets;
  uint32_t depth = progress.depth;
  uint64_t window = BitsAt(bits, branches);
  Stop stop;
  while (true) {
    const Link link = links[row * kRowSize + window % kRowSize];
    Chain& chain = chains[link.chain];
    const uint32_t returns = static_cast<uint32_t>(link.ending) & 1;
    const SiteId top = calls[depth - 1];
    const uint32_t new_depth = depth + chain.push_count - returns;
    // A chain of no events wraps around, and so fails this test too.
    if (chain.events - 1U >= events_left) [[unlikely]] {
      stop = link.chain == 0     ? Stop::kNeedsChain
             : chain.events == 0 ? Stop::kStuck
                                 : Stop::kAtLimit;
      break;
    }
    if (branches + link.bits > branch_count ||
        new_depth - least_depth > depth_range) [[unlikely]] {
      stop = Stop::kStuck;
      break;
    }
    // `last_row` is 0 in a chain that returns.
    uint32_t next_row = link.last_row | (site_rows[top] & -returns);
    if (next_row == 0) [[unlikely]] {
      stop = Stop::kNeedsReturnRow;
      break;
    }
    if (link.ending == Ending::kIndirect) {
      if (next_target == targets_end) [[unlikely]] {
        stop = Stop::kStuck;
        break;
      }
      const TargetId target = *next_target;
      IndirectEdge& edge = indirect_edges[IndirectSlot(next_row, target)];
      if (edge.target != target || edge.from != next_row) [[unlikely]] {
        stop = Stop::kNeedsTarget;
        break;
      }
      ++edge.count;
      ++next_target;
      next_row = edge.to;
    }
    ++chain.count;
    ++arrivals[top & -returns];
    std::memcpy(calls + depth, chain.pushes.data(), sizeof chain.pushes);
    // Loaded from the old index, so that the load does not wait for the link.
    window = BitsAt(bits, branches) >> link.bits;
    branches += link.bits;
    events_left -= chain.events;
    depth = new_depth;
    row = next_row;
  }
  progress = {static_cast<RowId>(row), limit - events_left, branches,
              static_cast<uint32_t>(next_target - segment.targets.data()),
              depth};
  return stop;
}

// Makes what TakeChains() lacked. False if it cannot go on.
bool ChainCache::Provide(Stop stop, const Segment& segment, const State& state,
                         const Progress& progress) {
  const uint32_t window =
      BitsAt(segment.branches.data(), progress.branches) % kRowSize;
  switch (stop) {
    case Stop::kNeedsChain:
      AddChain(progress.row, window);
      return true;
    case Stop::kNeedsReturnRow: {
      const SiteId top = state.calls[progress.depth - 1];
      return program_.sites[top].run != 0 && RowOf({top}) != 0;
    }
    case Stop::kNeedsTarget: {
      const RowId from = links_[progress.row * kRowSize + window].last_row;
      const TargetId target = segment.targets[progress.targets];
      IndirectEdge& edge = indirect_edges_[IndirectSlot(from, target)];
      Drain(edge);
      edge = {target, from, RowOf({rows_[from].site, target})};
      return true;
    }
    case Stop::kAtLimit:
    case Stop::kStuck:
      break;
  }
  return false;
}

// Follows the code for as long as `window` and the chain's own calls can tell.
template <typename OnEdge>
ChainCache::Path ChainCache::Follow(Position from, uint32_t window,
                                    OnEdge on_edge) const {
  Path path = {.last = from};
  Chain& chain = path.chain;
  for (; chain.events < kMaxChainEvents; ++chain.events) {
    const Position at = path.last;
    const Flow flow = program_.FlowAt(at);
    const bool returns = flow == Flow::kReturn;
    if (flow == Flow::kIndirect || (returns && chain.push_count == 0)) {
      if (returns && !tally_.IsUsualReturn(at)) break;
      path.link.ending = returns ? Ending::kReturn : Ending::kIndirect;
      ++chain.events;
      break;
    }
    const bool branches = flow == Flow::kBranch;
    const bool taken = branches && (window >> path.link.bits & 1) != 0;
    SiteId next = at.site + 1;
    if (branches ? taken : HasDestination(flow)) {
      next = program_.DestinationAt(at);
    }
    if (returns) next = chain.pushes[chain.push_count - 1];
    if ((branches && path.link.bits == kBits) ||
        (flow == Flow::kCall && chain.push_count == kMaxPushes) ||
        program_.sites[next].run == 0) {
      break;
    }
    if (branches) ++path.link.bits;
    if (returns) --chain.push_count;
    if (flow == Flow::kCall) chain.pushes[chain.push_count++] = at.site + 1;
    path.last = {next};
    on_edge(at, returns ? Edge::Kind::kReturn : Edge::Kind::kFlow, taken,
            path.last);
  }
  return path;
}

ChainCache::RowId ChainCache::RowOf(Position position) {
  RowId& row = position.target == kNone
                   ? site_rows_[position.site]
                   : target_rows_[{position.site, position.target}];
  if (row != 0) return row;
  const auto made = static_cast<RowId>(rows_.size());
  rows_.push_back(position);
  links_.resize(links_.size() + kRowSize);
  // The host has a position, but nothing may return there.
  if (position != Position{}) row = made;
  return made;
}

void ChainCache::AddChain(RowId row, uint32_t window) {
  Path path = Follow(rows_[row], window, [](auto...) {});
  path.chain.first_row = row;
  path.chain.window = static_cast<uint16_t>(window);
  path.link.chain = static_cast<uint32_t>(chains_.size());
  if (path.link.ending != Ending::kReturn) {
    path.link.last_row = RowOf(path.last);
  }
  chains_.push_back(path.chain);
  // It serves every window that begins with the bits that it took.
  const uint32_t stride = 1U << path.link.bits;
  for (uint32_t same = window % stride; same < kRowSize; same += stride) {
    links_[row * kRowSize + same] = path.link;
  }
}

void ChainCache::Drain(IndirectEdge& edge) {
  if (edge.count == 0) return;
  tally_.Add(rows_[edge.from], Edge::Kind::kFlow, false, rows_[edge.to],
             std::exchange(edge.count, 0));
}

void ChainCache::Drain() {
  for (Chain& chain : chains_) {
    const uint64_t count = std::exchange(chain.count, 0);
    if (count == 0) continue;
    const Path path =
        Follow(rows_[chain.first_row], chain.window,
               [&](Position from, Edge::Kind kind, bool taken, Position to) {
                 tally_.Add(from, kind, taken, to, count);
               });
    if (path.link.ending == Ending::kReturn) {
      tally_.AddUsualReturnFrom(path.last.site, count);
    }
  }
  for (IndirectEdge& edge : indirect_edges_) Drain(edge);
}

}  // namespace forthsight::trace
