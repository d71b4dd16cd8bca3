#include "report/growing_tree.h"

#include <map>

namespace forthsight::report {

GrowingTree::GrowingTree(const trace::Program& program,
                         const TreeLimits& limits)
    : program_(program), limits_(limits), nodes_(1) {
  nodes_[kRoot].word = TopLevel(program);
  other_callers_ = Add(kRoot, OtherCallers(program), kNone, false);
}

NodeId GrowingTree::Call(NodeId from, trace::Position at, uint64_t count) {
  const NodeId to =
      Follow(from, program_.WordAt(at),
             program_.sites[program_.DestinationAt(at)].code, count);
  self(from).events -= count;
  self(to).events += count;
  return to;
}

NodeId GrowingTree::Enter(NodeId from, WordId word, uint64_t count) {
  return Follow(from, word, kNone, count);
}

NodeId GrowingTree::Resume(NodeId from, trace::SiteId site) {
  const trace::CodeId code = program_.sites[site].code;
  if (code == kNone) return from;
  for (NodeId node = from; node != kNone; node = nodes_[node].parent) {
    if (nodes_[node].code == code) return node;
  }
  return Follow(from, program_.codes[code].word, code, 0);
}

NodeId GrowingTree::Follow(NodeId from, WordId word, trace::CodeId code,
                           uint64_t count) {
  Link& link = links_[{from, word}];
  if (link.to == kNone) link.to = Place(from, word, code);
  link.count += count;
  nodes_[link.to].calls += count;
  return link.to;
}

NodeId GrowingTree::Place(NodeId from, WordId word, trace::CodeId code) {
  NodeId earlier = from;
  while (earlier != kNone && nodes_[earlier].word != word) {
    earlier = nodes_[earlier].parent;
  }
  if (earlier != kNone &&
      nodes_[earlier].distinct_words == nodes_[from].distinct_words) {
    return earlier;
  }
  if (nodes_.size() < limits_.nodes && nodes_[from].depth < limits_.depth) {
    return Add(from, word, code, earlier != kNone);
  }
  const auto [entry, is_new] = overflow_.try_emplace(word);
  if (is_new) entry->second = Add(other_callers_, word, code, false);
  return entry->second;
}

NodeId GrowingTree::Add(NodeId parent, WordId word, trace::CodeId code,
                        bool repeated) {
  nodes_.push_back({{.word = word, .parent = parent, .repeated = repeated},
                    code,
                    nodes_[parent].depth + 1,
                    nodes_[parent].distinct_words + (repeated ? 0 : 1)});
  return static_cast<NodeId>(nodes_.size() - 1);
}

void GrowingTree::Finish(CallTree& tree) const {
  std::vector<Cost> totals(nodes_.size());
  for (size_t id = nodes_.size(); id-- > 0;) {
    totals[id] += nodes_[id].self;
    if (id != kRoot) totals[nodes_[id].parent] += totals[id];
  }
  tree.truncated = !totals[other_callers_].empty();

  std::map<std::pair<WordId, WordId>, report::Call> calls;
  const auto call = [&](NodeId from, WordId callee) -> report::Call& {
    const WordId caller = nodes_[from].word;
    return calls.try_emplace({caller, callee}, report::Call{caller, callee})
        .first->second;
  };
  for (const auto& [key, link] : links_) {
    if (link.count > 0) call(key.first, key.second).count += link.count;
  }

  // Shortcuts make nodes for calls that may never come. Those are left out.
  std::vector<NodeId> renumbered(nodes_.size(), kNone);
  for (NodeId id = 0; id < nodes_.size(); ++id) {
    if (id != kRoot && totals[id].empty()) continue;
    renumbered[id] = static_cast<NodeId>(tree.nodes.size());
    Node& node = tree.nodes.emplace_back(static_cast<const Node&>(nodes_[id]));
    node.total = totals[id];
    if (id == kRoot) continue;
    if (!node.repeated) call(node.parent, node.word).cost += node.total;
    node.parent = renumbered[node.parent];
  }
  for (const auto& [words, made] : calls) tree.calls.push_back(made);
}

}  // namespace forthsight::report
