#include "trace/edge_tally.h"

#include <algorithm>

namespace forthsight::trace {
namespace {

WordId UsualReturnWord(const Program& program) {
  std::vector<uint32_t> returns(program.words.size());
  for (const Site& site : program.sites) {
    if (site.flow == Flow::kReturn) ++returns[site.word];
  }
  return static_cast<WordId>(std::max_element(returns.begin(), returns.end()) -
                             returns.begin());
}

void AddTo(FoldCounts& sum, const FoldCounts& counts) {
  for (int fold = 0; fold < kFolds; ++fold) sum[fold] += counts[fold];
}

}  // namespace

std::vector<Succession> ListSuccessions(const SuccessionTally& tally,
                                        std::vector<FoldCounts>& heat) {
  std::vector<Succession> list;
  list.reserve(tally.size());
  for (const auto& [pair, counts] : tally) {
    list.push_back({pair.first, pair.second, counts});
    AddTo(heat[pair.second], counts);
  }
  std::sort(list.begin(), list.end(), [](const auto& a, const auto& b) {
    return std::tie(a.from, a.to) < std::tie(b.from, b.to);
  });
  return list;
}

EdgeTally::EdgeTally(const Program& program)
    : program_(program),
      exit_(UsualReturnWord(program)),
      departures_(program.sites.size()),
      arrivals_(program.sites.size()) {}

void EdgeTally::AddRare(Position from, Edge::Kind kind, bool taken, Position to,
                        uint64_t count) {
  if (kind == Edge::Kind::kReturn) {
    transitions_[{program_.WordAt(from), program_.WordAt(to)}][fold_] += count;
    to = {};
  }
  edges_[{from.site, from.target, kind, taken, to.site, to.target}][fold_] +=
      count;
}

void EdgeTally::AddDepartures(SiteId site, bool taken, uint64_t count) {
  const Site& from = program_.sites[site];
  if (from.flow == Flow::kReturn) {
    edges_[{site, kNone, Edge::Kind::kReturn, false, kStartSite, kNone}]
          [fold_] += count;
    return;
  }
  const bool leaves =
      from.flow == Flow::kBranch ? taken : HasDestination(from.flow);
  AddRare({site}, Edge::Kind::kFlow, taken,
          {leaves ? from.destination : site + 1}, count);
}

void EdgeTally::EmptyArrays() {
  for (SiteId site = 0; site < program_.sites.size(); ++site) {
    for (const bool taken : {false, true}) {
      const uint64_t count = std::exchange(departures_[site][taken ? 1 : 0], 0);
      if (count != 0) AddDepartures(site, taken, count);
    }
    if (const uint64_t count = std::exchange(arrivals_[site], 0); count != 0) {
      transitions_[{exit_, program_.sites[site].word}][fold_] += count;
    }
  }
}

void EdgeTally::SetFold(int fold) {
  EmptyArrays();
  fold_ = fold;
}

void EdgeTally::Merge(EdgeTally& other) {
  other.EmptyArrays();
  for (const auto& [key, counts] : other.edges_) AddTo(edges_[key], counts);
  for (const auto& [pair, counts] : other.transitions_) {
    AddTo(transitions_[pair], counts);
  }
}

void EdgeTally::List(EdgeCounts& counts) {
  EmptyArrays();
  SuccessionTally transitions = transitions_;
  counts.edges.reserve(edges_.size());
  for (const auto& [key, folds] : edges_) {
    const auto& [site, target, kind, taken, to_site, to_target] = key;
    const Edge edge = {
        {site, target}, kind, taken, {to_site, to_target}, folds};
    counts.edges.push_back(edge);
    if (kind == Edge::Kind::kReturn) continue;
    AddTo(transitions[{program_.WordAt(edge.from), program_.WordAt(edge.to)}],
          folds);
  }
  std::sort(counts.edges.begin(), counts.edges.end(),
            [](const Edge& a, const Edge& b) {
              return std::tie(a.from, a.kind, a.taken, a.to) <
                     std::tie(b.from, b.kind, b.taken, b.to);
            });
  counts.transitions = ListSuccessions(transitions, counts.heat);
}

}  // namespace forthsight::trace
