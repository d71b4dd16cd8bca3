// Puts a region's blocks in order and finds its loops.

#ifndef FORTHSIGHT_REPLAY_NATIVE_REGION_ORDER_H_
#define FORTHSIGHT_REPLAY_NATIVE_REGION_ORDER_H_

#include "replay/native/region.h"

namespace forthsight::native {

// Drops the blocks that cannot be reached from block 0, and sorts the rest.
// Gives false if some loop has two ways in.
bool OrderBlocks(std::vector<RegionBlock>& blocks);

}  // namespace forthsight::native

#endif  // FORTHSIGHT_REPLAY_NATIVE_REGION_ORDER_H_
