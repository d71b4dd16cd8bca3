// The exits of all compiled code: for each, how to rebuild the engine's stacks
// from the registers, inlined frames, loops and locals included.

#ifndef FORTHSIGHT_REPLAY_NATIVE_EXITS_H_
#define FORTHSIGHT_REPLAY_NATIVE_EXITS_H_

#include <cstdint>
#include <vector>

#include "replay/native/allocate.h"
#include "replay/native/ir.h"
#include "replay/native/stubs.h"

namespace forthsight::native {

class ExitTable {
 public:
  struct Row {
    Exit exit;
    // The region, and which compilation of it.
    Gate* entry;
    uint32_t version;
    uint32_t taken = 0;
  };

  uint32_t Add(Function& function, const Allocation& allocation,
               const Value& instruction, Gate* entry, uint32_t version);

  // The machine's depths must be those of the code's position 0.
  Row& Take(uint32_t number, const SavedHomes& homes, vm::Machine& machine);

 private:
  struct Item {
    vm::UCell constant;
    Home home;
    int32_t position;
    uint8_t stack;
  };

  std::vector<Row> rows_;
  std::vector<Item> items_;
};

}  // namespace forthsight::native

#endif  // FORTHSIGHT_REPLAY_NATIVE_EXITS_H_
