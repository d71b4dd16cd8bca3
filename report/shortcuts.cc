#include "report/shortcuts.h"

#include <cstring>
#include <utility>

#include "trace/limits.h"

namespace forthsight::report {
namespace {

using trace::Flow;

// When there are this many places or stumps, the shortcuts are drained and
// begin again.
constexpr size_t kMaxPlaces = size_t{1} << 17;
// How far the call stack can grow in one call of Advance().
constexpr uint32_t kMaxGrowth = 128;

}  // namespace

Shortcuts::Shortcuts(const trace::Program& program, GrowingTree& tree)
    : program_(program), tree_(tree), avoided_(OtherCallers(program) + 1) {
  // Address space only: pages are touched as places are made.
  stretches_.reserve((kMaxPlaces + kMaxGrowth) * kWindows);
  Clear();
}

void Shortcuts::Avoid(WordId word) {
  if (avoided_[word]) return;
  Drain();
  avoided_[word] = true;
}

void Shortcuts::Clear() {
  places_.assign(1, {});
  stretches_.assign(kWindows, {});
  stumps_.clear();
  place_ids_.clear();
}

bool Shortcuts::Full() const {
  return places_.size() >= kMaxPlaces || stumps_.size() >= kMaxPlaces;
}

void Shortcuts::Advance(const trace::Segment& segment, uint32_t limit,
                        trace::Cursor& cursor, TreeCursor& in_tree) {
  std::vector<trace::SiteId>& calls = cursor.state.calls;
  if (cursor.state.starts.empty() ||
      calls.size() + size_t{2} * kMaxGrowth > trace::kMaxCallDepth) {
    return;
  }
  if (Full()) Drain();
  const size_t floor = cursor.state.starts.back().call_depth;

  // The newest calls, as the places that they return to, above a 0.
  std::array<PlaceId, kMaxGrowth + kMaxOpenCalls + 1> open;
  open[0] = 0;
  uint32_t depth = 0;
  PlaceId place = PlaceOf(in_tree.node, cursor.state.position);
  uint32_t events_left = limit - cursor.events;
  uint32_t branches = cursor.branches;
  const char* const bits = segment.branches.data();
  while (events_left > 0 && depth < kMaxGrowth) {
    uint16_t window;
    std::memcpy(&window, bits + branches / 8, sizeof window);
    const size_t index =
        size_t{place} * kWindows + (window >> branches % 8) % kWindows;
    Stretch* stretch = &stretches_[index];
    // No events wraps around, and so fails this test too.
    if (stretch->events - 1U >= events_left) [[unlikely]] {
      if (Full()) break;
      if (stretch->ending == Ending::kUnknown) {
        const Stretch made = Follow(index, UINT8_MAX, 0);
        stretches_[index] = made;
        continue;
      }
      if (stretch->events == 0) break;
      stretch = &Stump(index, static_cast<uint8_t>(events_left));
    }
    if (branches + stretch->bits > segment.branch_count) [[unlikely]]
      break;

    // Whether it returns is hard to predict, so that is done by arithmetic.
    const uint32_t returns = stretch->ending == Ending::kReturn ? 1 : 0;
    PlaceId next = stretch->last | (open[depth] & -returns);
    if (next == 0) [[unlikely]] {
      if (calls.size() == floor || program_.sites[calls.back()].run == 0) break;
      if (Full()) break;
      open[++depth] = PlaceOf(in_tree.callers.back(), {calls.back()});
      in_tree.callers.pop_back();
      calls.pop_back();
      continue;
    }
    if (stretch->ending == Ending::kIndirect) {
      if (cursor.targets == segment.targets.size()) break;
      if (Full()) break;
      next = Perform(next, segment.targets[cursor.targets++]);
      stretch = &stretches_[index];
    }
    ++stretch->taken;
    places_[next].arrivals += returns;
    std::memcpy(&open[depth + 1], stretch->open.data(), sizeof stretch->open);
    depth += stretch->open_count - returns;
    branches += stretch->bits;
    events_left -= stretch->events;
    place = next;
  }

  for (uint32_t i = 1; i <= depth; ++i) {
    in_tree.callers.push_back(places_[open[i]].node);
    calls.push_back(places_[open[i]].position.site);
  }
  in_tree.node = places_[place].node;
  cursor.state.position = places_[place].position;
  cursor.events = limit - events_left;
  cursor.branches = branches;
}

Shortcuts::Stretch& Shortcuts::Stump(size_t index, uint8_t events) {
  Stretch& stump = stumps_[{static_cast<uint32_t>(index), events}];
  if (stump.ending == Ending::kUnknown) stump = Follow(index, events, 0);
  return stump;
}

Shortcuts::PlaceId Shortcuts::PlaceOf(NodeId node, trace::Position position) {
  PlaceId& id =
      place_ids_[{uint64_t{node} << 32 | position.site, position.target}];
  if (id == 0) {
    id = static_cast<PlaceId>(places_.size());
    places_.push_back({node, position});
    stretches_.resize(stretches_.size() + kWindows);
  }
  return id;
}

Shortcuts::PlaceId Shortcuts::Perform(PlaceId from, trace::TargetId target) {
  if (places_[from].target != target) {
    const PlaceId performed =
        PlaceOf(places_[from].node, {places_[from].position.site, target});
    places_[from].target = target;
    places_[from].performed = performed;
  }
  ++places_[places_[from].performed].arrivals;
  return places_[from].performed;
}

Shortcuts::Stretch Shortcuts::Follow(size_t index, uint8_t most,
                                     uint64_t times) {
  NodeId node = places_[index / kWindows].node;
  trace::Position at = places_[index / kWindows].position;
  std::array<std::pair<NodeId, trace::SiteId>, kMaxOpenCalls> open;
  Stretch stretch = {.ending = Ending::kPlace};
  for (; stretch.events < most; ++stretch.events) {
    const Flow flow = program_.FlowAt(at);
    const bool returns = flow == Flow::kReturn;
    if (flow == Flow::kIndirect || (returns && stretch.open_count == 0)) {
      if (returns && Avoids(node)) break;
      stretch.ending = returns ? Ending::kReturn : Ending::kIndirect;
      ++stretch.events;
      break;
    }
    const bool branches = flow == Flow::kBranch;
    const bool jumps = branches ? (index >> stretch.bits & 1) != 0
                                : trace::HasDestination(flow);
    trace::SiteId next = jumps ? program_.DestinationAt(at) : at.site + 1;
    if (returns) next = open[stretch.open_count - 1].second;
    if (program_.sites[next].run == 0) break;
    if (branches) {
      if (stretch.bits == kBits) break;
      ++stretch.bits;
    } else if (returns) {
      node = open[--stretch.open_count].first;
    } else if (flow == Flow::kCall) {
      if (stretch.open_count == kMaxOpenCalls) break;
      if (program_.sites[at.site + 1].run == 0) break;
      if (avoided_[program_.WordAt(at)]) break;
      if (tree_.GoesUp(node, tree_.Call(node, at, 0))) break;
      open[stretch.open_count++] = {node, at.site + 1};
      node = tree_.Call(node, at, times);
    }
    at = {next};
    tree_.self(node).events += times;
  }
  if (times > 0) return stretch;
  if (stretch.ending != Ending::kReturn) stretch.last = PlaceOf(node, at);
  for (int i = 0; i < stretch.open_count; ++i) {
    stretch.open[i] = PlaceOf(open[i].first, {open[i].second});
  }
  return stretch;
}

void Shortcuts::Drain() {
  for (size_t index = 0; index < stretches_.size(); ++index) {
    const uint64_t taken = stretches_[index].taken;
    if (taken > 0) Follow(index, UINT8_MAX, taken);
  }
  for (const auto& [key, stump] : stumps_) {
    if (stump.taken > 0) Follow(key.first, key.second, stump.taken);
  }
  for (const Place& place : places_) {
    if (place.arrivals > 0) tree_.self(place.node).events += place.arrivals;
  }
  Clear();
}

}  // namespace forthsight::report
