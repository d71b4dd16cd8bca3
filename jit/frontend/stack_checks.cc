#include "jit/frontend/stack_checks.h"

#include <algorithm>
#include <climits>
#include <vector>

namespace forthsight::jit {
namespace {

using vm::kDataStack;
using vm::kReturnStack;
using vm::Op;

void NeedItems(Demand& demand, int stack, int items) {
  demand.items[stack] =
      std::max(demand.items[stack], items - demand.growth[stack]);
}

void NeedRoom(Demand& demand, int stack, int cells) {
  demand.room[stack] =
      std::max(demand.room[stack], demand.growth[stack] + cells);
}

void Add(Demand& demand, const Step& step) {
  const vm::Action action = step.action;
  const vm::Effect& effect = EffectOf(step);
  const int operand = static_cast<int>(action.operand);
  if (action.op == Op::kPick || action.op == Op::kRoll) {
    if (action.operand != kAnyItem) NeedItems(demand, kDataStack, operand + 2);
  } else if (action.op == Op::kFPick) {
    NeedItems(demand, vm::kFloatStack, operand + 1);
  } else if (action.op == Op::kLocals) {
    NeedRoom(demand, kLocalsStack, operand);
    demand.growth[kLocalsStack] += operand;
  } else if (action.op == Op::kExitLocals) {
    NeedItems(demand, kLocalsStack, operand);
    demand.growth[kLocalsStack] -= operand;
  }
  for (const auto stack : {kDataStack, kReturnStack, vm::kFloatStack}) {
    NeedItems(demand, stack, effect.in[stack]);
    if (effect.Growth(stack) > 0) NeedRoom(demand, stack, 1);
    demand.growth[stack] += effect.Growth(stack);
  }
}

// Places the checks of one bound, items or room, on one stack.
class Placer {
 public:
  Placer(Region& region, const std::vector<Demand>& demands, int stack,
         bool room)
      : blocks_(region.blocks),
        demands_(demands),
        count_(static_cast<int>(blocks_.size())),
        stack_(stack),
        room_(room),
        known_returns_(region.kind == EntryKind::kLoop ? 0 : 1) {}

  void Place(bool cautious) {
    Anticipate(cautious);
    if (std::all_of(wanted_.begin(), wanted_.end(),
                    [](int w) { return w == 0; })) {
      return;
    }
    trusted_.assign(count_, INT_MAX);
    while (!Propagate()) {
    }
  }

 private:
  int Own(int block) const {
    return (room_ ? demands_[block].room : demands_[block].items)[stack_];
  }
  // What the edge adds to the amount that is known to be there.
  int Gain(int block, const RegionEdge& edge) const {
    const int growth = GrowthAlong(demands_[block], edge, stack_);
    return room_ ? -growth : growth;
  }

  void Anticipate(bool cautious) {
    wanted_.assign(count_, 0);
    for (int block = count_ - 1; block >= 0; --block) {
      int later = cautious && !blocks_[block].edges.empty() ? INT_MAX : 0;
      for (const RegionEdge& edge : blocks_[block].edges) {
        const bool visible = edge.to > block &&
                             !Unsettles(blocks_[block], stack_) &&
                             (wanted_[edge.to] > 0 || !room_);
        const int wanted = visible ? wanted_[edge.to] - Gain(block, edge) : 0;
        later = cautious ? std::min(later, wanted) : std::max(later, wanted);
      }
      wanted_[block] = std::max(Own(block), later);
    }
  }

  // Assumes that each loop keeps what it is entered with. Gives false, having
  // lowered that trust, if one does not.
  bool Propagate() {
    std::vector<int> known(count_, INT_MAX);
    known[0] = stack_ == kReturnStack && !room_ ? known_returns_ : 0;
    bool settled = true;
    for (int index = 0; index < count_; ++index) {
      RegionBlock& block = blocks_[index];
      int have = known[index] = std::min(known[index], trusted_[index]);
      const bool before_loop = block.edges.size() == 1 && block.steps.empty() &&
                               block.end == RegionBlock::kGoto &&
                               !blocks_[block.edges[0].to].loop.empty();
      const bool check = have < (before_loop ? wanted_[index] : Own(index));
      if (check) have = wanted_[index];
      (room_ ? block.check_room : block.check_items)[stack_] = check ? have : 0;
      for (const RegionEdge& edge : block.edges) {
        const int after = Unsettles(block, stack_)
                              ? 0
                              : std::max(have + Gain(index, edge), 0);
        if (edge.to > index) {
          known[edge.to] = std::min(known[edge.to], after);
        } else if (after < known[edge.to]) {
          const int wanted = wanted_[edge.to];
          trusted_[edge.to] =
              std::min(trusted_[edge.to], known[edge.to] > wanted ? wanted : 0);
          settled = false;
        }
      }
    }
    return settled;
  }

  std::vector<RegionBlock>& blocks_;
  const std::vector<Demand>& demands_;
  const int count_;
  const int stack_;
  const bool room_;
  // A word's caller has pushed its token.
  const int known_returns_;
  std::vector<int> wanted_;
  // For the head of a loop, the most that may be taken as known there.
  std::vector<int> trusted_;
};

}  // namespace

Demand DemandOf(const RegionBlock& block, vm::Machine& machine) {
  Demand demand;
  for (const Step& step : block.steps) Add(demand, step);
  demand.growth[kReturnStack] += block.return_growth;
  if (block.end == RegionBlock::kGuard ||
      block.end == RegionBlock::kCallIndirect) {
    NeedItems(demand, kDataStack,
              Traits(machine.ActionAt(block.end_site).op).effect.inputs);
    NeedRoom(demand, kReturnStack, 1);
  }
  return demand;
}

int GrowthAlong(const Demand& demand, const RegionEdge& edge, int stack) {
  if (stack == kDataStack) return demand.growth[stack] - edge.drops;
  if (stack != kReturnStack) return demand.growth[stack];
  return demand.growth[stack] - (edge.unloops ? 2 : 0) - (edge.returns ? 1 : 0);
}

bool Unsettles(const RegionBlock& block, int stack) {
  return block.Calls() && (stack == kDataStack || stack == vm::kFloatStack);
}

void PlaceStackChecks(Region& region, vm::Machine& machine, bool cautious) {
  std::vector<Demand> demands;
  demands.reserve(region.blocks.size());
  for (const RegionBlock& block : region.blocks) {
    demands.push_back(DemandOf(block, machine));
  }
  for (int stack = 0; stack < kStacks; ++stack) {
    Placer(region, demands, stack, /*room=*/false).Place(cautious);
    Placer(region, demands, stack, /*room=*/true).Place(false);
  }
}

}  // namespace forthsight::jit
