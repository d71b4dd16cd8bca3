#include "replay/native/exits.h"

#include <span>

namespace forthsight::native {

uint32_t ExitTable::Add(Function& function, const Allocation& allocation,
                        const Value& instruction, Gate* entry,
                        uint32_t version) {
  Row& row =
      rows_.emplace_back(Row{function.exits[instruction.exit], entry, version});
  row.exit.first_item = items_.size();
  for (const PendingItem& item : function.ItemsOf(instruction)) {
    items_.push_back({static_cast<vm::UCell>(function[item.value].number),
                      allocation.homes[item.value], item.position, item.stack});
  }
  return rows_.size() - 1;
}

ExitTable::Row& ExitTable::Take(uint32_t number, const SavedHomes& homes,
                                vm::Machine& machine) {
  Row& row = rows_[number];
  ++row.taken;
  for (const Item& item :
       std::span(items_).subspan(row.exit.first_item, row.exit.item_count)) {
    machine.stack(item.stack)[machine.depth[item.stack] + item.position] =
        item.home.kind == Home::kConstant ? item.constant : homes.At(item.home);
  }
  for (int stack = 0; stack < kStacks; ++stack) {
    machine.depth[stack] += row.exit.tops[stack];
  }
  machine.site = row.exit.site;
  return row;
}

}  // namespace forthsight::native
