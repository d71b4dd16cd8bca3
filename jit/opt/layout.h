// Orders a function's blocks so that the likely successor falls through.

#ifndef FORTHSIGHT_JIT_OPT_LAYOUT_H_
#define FORTHSIGHT_JIT_OPT_LAYOUT_H_

#include <vector>

#include "jit/ir/ir.h"
#include "jit/opt/allocate.h"

namespace forthsight::jit {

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

}  // namespace forthsight::jit

#endif  // FORTHSIGHT_JIT_OPT_LAYOUT_H_
