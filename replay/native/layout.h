// Orders a function's blocks so that the likely successor falls through.

#ifndef FORTHSIGHT_REPLAY_NATIVE_LAYOUT_H_
#define FORTHSIGHT_REPLAY_NATIVE_LAYOUT_H_

#include <vector>

#include "replay/native/allocate.h"
#include "replay/native/ir.h"

namespace forthsight::native {

struct Move {
  Home to;
  ValueId from;
};

// What the jump that ends a block has to do for the phis after it.
std::vector<Move> MovesAfter(const Function& function,
                             const Allocation& allocation, int block);

struct Layout {
  // The blocks that have code, the entry first.
  std::vector<int> order;
  // For each block, where a jump to it really goes: past any that are empty.
  std::vector<int> landing;
};

Layout LayOut(const Function& function, const Allocation& allocation);

}  // namespace forthsight::native

#endif  // FORTHSIGHT_REPLAY_NATIVE_LAYOUT_H_
