#include "jit/opt/layout.h"

#include <algorithm>
#include <queue>
#include <utility>

namespace forthsight::jit {

std::vector<Move> MovesAfter(const Function& function,
                             const Allocation& allocation, int block) {
  const Block& next = function.blocks[function.blocks[block].successors[0]];
  const size_t nth =
      std::find(next.predecessors.begin(), next.predecessors.end(), block) -
      next.predecessors.begin();
  std::vector<Move> moves;
  for (const Phi& phi : next.phis) {
    const Home to = allocation.homes[phi.value];
    if (to != allocation.homes[phi.inputs[nth]])
      moves.push_back({to, phi.inputs[nth]});
  }
  return moves;
}

Layout LayOut(const Function& function, const Allocation& allocation) {
  const std::vector<Block>& blocks = function.blocks;
  const int count = static_cast<int>(blocks.size());
  Layout layout = {{}, std::vector<int>(count)};
  for (int index = count - 1; index >= 0; --index) {
    const Block& block = blocks[index];
    layout.landing[index] = index;
    if (index == 0 || block.code.size() != 1 || block.successors.size() != 1 ||
        !MovesAfter(function, allocation, index).empty()) {
      continue;
    }
    // No loop is all empty: it counts its rounds, or looks for requests.
    const int next = block.successors[0];
    layout.landing[index] = next < index ? next : layout.landing[next];
  }

  std::vector<bool> placed(count);
  // By frequency, and then earliest first.
  std::priority_queue<std::pair<double, int>> waiting;
  for (waiting.emplace(0, 0); !waiting.empty();) {
    int index = -waiting.top().second;
    waiting.pop();
    while (!placed[index]) {
      placed[index] = true;
      layout.order.push_back(index);
      double best = -1;
      for (const int side : blocks[index].successors) {
        const int next = layout.landing[side];
        if (placed[next]) continue;
        waiting.emplace(blocks[next].frequency, -next);
        if (blocks[side].frequency > best) {
          best = blocks[side].frequency;
          index = next;
        }
      }
    }
  }
  return layout;
}

}  // namespace forthsight::jit
