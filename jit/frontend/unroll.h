// Writes out the rounds of short loops that always have the same number.

#ifndef FORTHSIGHT_JIT_FRONTEND_UNROLL_H_
#define FORTHSIGHT_JIT_FRONTEND_UNROLL_H_

#include <vector>

#include "jit/frontend/region.h"

namespace forthsight::jit {

// Takes and leaves the blocks in order. The copies keep their tests and the
// loop stays behind them, so nothing depends on the number being right: it is
// for the passes to find that they fold. It adds at most `room` instructions.
void UnrollLoops(std::vector<RegionBlock>& blocks, int room);

}  // namespace forthsight::jit

#endif  // FORTHSIGHT_JIT_FRONTEND_UNROLL_H_
