// Decides where a region checks the depths of the stacks. One check serves all
// the code after it, loops included, until a call makes a depth unknown. A
// check that fails only hands back to the engine, so it may ask for too much.

#ifndef FORTHSIGHT_JIT_FRONTEND_STACK_CHECKS_H_
#define FORTHSIGHT_JIT_FRONTEND_STACK_CHECKS_H_

#include "jit/frontend/region.h"

namespace forthsight::jit {

// What a block needs of each stack, relative to the depth at its start.
struct Demand {
  Depths items{};
  Depths room{};
  // Its change to the depth, before its edges' drops and any callee's work.
  Depths growth{};
};

Demand DemandOf(const RegionBlock& block, vm::Machine& machine);
// The change in depth from the start of a block to the start of the next.
int GrowthAlong(const Demand& demand, const RegionEdge& edge, int stack);
// Whether the block's end can leave that stack at any depth.
bool Unsettles(const RegionBlock& block, int stack);

// A check asks for as many items as the hungriest path after it needs or, if
// `cautious`, for no more than all of them do.
void PlaceStackChecks(Region& region, vm::Machine& machine, bool cautious);

}  // namespace forthsight::jit

#endif  // FORTHSIGHT_JIT_FRONTEND_STACK_CHECKS_H_
