#include "jit/opt/selects.h"

#include <algorithm>
#include <vector>

#include "jit/opt/cleanup.h"

namespace forthsight::jit {
namespace {

// A branch whose rarer side has less than this is left to be predicted.
constexpr double kLeastShare = 0.1;
// Of both sides, and the selects.
constexpr size_t kMostInstructions = 6;

bool CanRunAnyway(const Value& value) {
  if (value.op == Opcode::kLoad) return value.a == kNoValue;
  return value.op == Opcode::kStackLoad ||
         (value.Is(kPure) && !value.Is(kTraps));
}

bool IsPlainSide(const Function& function, const Block& side) {
  return side.successors.size() == 1 && side.phis.empty() &&
         std::all_of(side.code.begin(), side.code.end() - 1,
                     [&](ValueId id) { return CanRunAnyway(function[id]); });
}

// Gives whether the block's branch has gone.
bool Convert(Function& function, Block& block) {
  if (block.successors.size() != 2) return false;
  const Value branch = function[block.code.back()];
  Block& stays = function.blocks[block.successors[0]];
  Block& goes = function.blocks[block.successors[1]];
  const double frequency = stays.frequency + goes.frequency;
  if (IsFloat(branch.condition) || !IsPlainSide(function, stays) ||
      !IsPlainSide(function, goes) || stays.successors != goes.successors ||
      std::min(stays.frequency, goes.frequency) <= kLeastShare * frequency) {
    return false;
  }
  Block& meeting = function.blocks[stays.successors[0]];
  const auto input = [&](Phi& phi, int side) -> ValueId& {
    const auto& from = meeting.predecessors;
    return phi
        .inputs[std::find(from.begin(), from.end(), block.successors[side]) -
                from.begin()];
  };
  size_t instructions = stays.code.size() + goes.code.size() - 2;
  for (Phi& phi : meeting.phis) {
    if (input(phi, 0) == input(phi, 1)) continue;
    if (function[phi.value].is_float) return false;
    ++instructions;
  }
  if (instructions > kMostInstructions) return false;

  const ValueId test = function.Add({.op = Opcode::kCompare,
                                     .a = branch.a,
                                     .b = branch.b,
                                     .condition = branch.condition,
                                     .deferred = true});
  std::vector<ValueId>& code = stays.code;
  code.insert(code.end() - 1, goes.code.begin(), goes.code.end() - 1);
  for (Phi& phi : meeting.phis) {
    if (input(phi, 0) == input(phi, 1)) continue;
    input(phi, 0) =
        function.Add({Opcode::kSelect, input(phi, 0), input(phi, 1), test});
    code.insert(code.end() - 1, input(phi, 0));
  }
  stays.frequency = frequency;
  function[block.code.back()] = {Opcode::kJump};
  block.successors.pop_back();
  return true;
}

}  // namespace

void MakeSelects(Function& function, const Setting& /*setting*/) {
  // A recording needs each decision, and the events of the side that ran.
  if (function.Records()) return;
  bool converted = false;
  for (Block& block : function.blocks) converted |= Convert(function, block);
  if (converted) RemoveUnreachableBlocks(function);
}

}  // namespace forthsight::jit
