#include "replay/native/cleanup.h"

#include <algorithm>

namespace forthsight::native {

void RemoveUnreachableBlocks(Function& function) {
  std::vector<Block>& blocks = function.blocks;
  // Every loop is entered at its head, so one pass in order finds them all.
  std::vector<bool> reached(blocks.size());
  reached[0] = true;
  for (size_t index = 0; index < blocks.size(); ++index) {
    if (!reached[index]) {
      blocks[index].phis.clear();
      blocks[index].code.clear();
      blocks[index].successors.clear();
    }
    for (const int next : blocks[index].successors) reached[next] = true;
  }
  for (Block& block : blocks) {
    for (size_t nth = block.predecessors.size(); nth-- > 0;) {
      if (!block.code.empty() && reached[block.predecessors[nth]]) continue;
      block.predecessors.erase(block.predecessors.begin() + nth);
      for (Phi& phi : block.phis) phi.inputs.erase(phi.inputs.begin() + nth);
    }
  }
}

bool RemoveTrivialPhis(Function& function, Replacements& replacements) {
  const auto replace_if_trivial = [&](Phi& phi) {
    ValueId only = kNoValue;
    bool several = false;
    for (ValueId& input : phi.inputs) {
      input = replacements(input);
      if (input == phi.value || input == only) continue;
      several = several || only != kNoValue;
      only = input;
    }
    if (!several) replacements.Replace(phi.value, only);
    return !several;
  };
  for (bool any = false;; any = true) {
    size_t removed = 0;
    for (Block& block : function.blocks) {
      removed += std::erase_if(block.phis, replace_if_trivial);
    }
    if (removed == 0) return any;
  }
}

void RemoveUnusedValues(Function& function) {
  std::vector<const Phi*> phis(function.values.size());
  std::vector<bool> used(function.values.size());
  std::vector<ValueId> pending;
  const auto use = [&](ValueId value) {
    if (!used[value]) pending.push_back(value);
    used[value] = true;
  };
  for (const Block& block : function.blocks) {
    for (const Phi& phi : block.phis) phis[phi.value] = &phi;
    for (const ValueId value : block.code) {
      if (function[value].HasEffect()) use(value);
    }
  }
  while (!pending.empty()) {
    const ValueId value = pending.back();
    pending.pop_back();
    function.ForEachOperand(function[value], use);
    if (phis[value] == nullptr) continue;
    for (const ValueId input : phis[value]->inputs) use(input);
  }
  for (Block& block : function.blocks) {
    std::erase_if(block.phis, [&](const Phi& phi) { return !used[phi.value]; });
    std::erase_if(block.code, [&](ValueId value) { return !used[value]; });
  }
}

}  // namespace forthsight::native
