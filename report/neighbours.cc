#include "report/neighbours.h"

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <utility>

#include "profile/profile.h"

namespace forthsight::report {
namespace {

template <typename Row>
std::vector<uint32_t> IndexBy(std::span<const Row> rows, WordId Row::*word) {
  std::vector<uint32_t> index(rows.size());
  std::iota(index.begin(), index.end(), 0);
  std::stable_sort(index.begin(), index.end(), [&](uint32_t a, uint32_t b) {
    return rows[a].*word < rows[b].*word;
  });
  return index;
}

std::vector<NeighbourTable::Pair> Summed(
    std::vector<NeighbourTable::Pair> pairs) {
  const auto words = [](const NeighbourTable::Pair& pair) {
    return uint64_t{pair.of} << 32 | pair.word;
  };
  std::sort(pairs.begin(), pairs.end(),
            [&](const auto& a, const auto& b) { return words(a) < words(b); });
  size_t kept = 0;
  for (const NeighbourTable::Pair& pair : pairs) {
    if (kept > 0 && words(pairs[kept - 1]) == words(pair)) {
      pairs[kept - 1].cost += pair.cost;
    } else {
      pairs[kept++] = pair;
    }
  }
  pairs.resize(kept);
  return pairs;
}

// Makes a neighbour of each row that `key_of` gives `word` for.
template <typename Rows, typename KeyOf, typename Make>
std::vector<Neighbour> Gather(const Rows& sorted, WordId word, KeyOf key_of,
                              Make make) {
  std::vector<Neighbour> list;
  auto row = std::partition_point(
      sorted.begin(), sorted.end(),
      [&](const auto& each) { return key_of(each) < word; });
  for (; row != sorted.end() && key_of(*row) == word; ++row) {
    list.push_back(make(*row));
  }
  return list;
}

}  // namespace

NeighbourTable::NeighbourTable(std::span<const Call> calls,
                               std::span<const trace::Succession> transitions,
                               std::vector<Pair> targets,
                               std::vector<Pair> users)
    : calls_(calls),
      transitions_(transitions),
      by_callee_(IndexBy(calls, &Call::callee)),
      by_successor_(IndexBy(transitions, &trace::Succession::to)),
      targets_(Summed(std::move(targets))),
      users_(Summed(std::move(users))) {}

std::vector<Neighbour> NeighbourTable::Of(WordId word,
                                          Relation relation) const {
  const auto of = [](const Pair& pair) { return pair.of; };
  switch (relation) {
    case Relation::kCallers:
      return Gather(
          by_callee_, word, [&](uint32_t i) { return calls_[i].callee; },
          [&](uint32_t i) {
            return Neighbour{calls_[i].caller, calls_[i].count, calls_[i].cost};
          });
    case Relation::kCallees:
      return Gather(
          calls_, word, [](const Call& call) { return call.caller; },
          [](const Call& call) {
            return Neighbour{call.callee, call.count, call.cost};
          });
    case Relation::kPredecessors:
      return Gather(
          by_successor_, word, [&](uint32_t i) { return transitions_[i].to; },
          [&](uint32_t i) {
            return Neighbour{transitions_[i].from,
                             profile::Sum(transitions_[i].counts)};
          });
    case Relation::kSuccessors:
      return Gather(
          transitions_, word,
          [](const trace::Succession& each) { return each.from; },
          [](const trace::Succession& each) {
            return Neighbour{each.to, profile::Sum(each.counts)};
          });
    case Relation::kTargets:
      return Gather(targets_, word, of, [](const Pair& pair) {
        return Neighbour{pair.word, pair.cost.events};
      });
    case Relation::kUsers:
      return Gather(users_, word, of, [](const Pair& pair) {
        return Neighbour{pair.word, pair.cost.events, pair.cost};
      });
  }
  return {};
}

}  // namespace forthsight::report
