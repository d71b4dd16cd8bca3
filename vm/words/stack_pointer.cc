// gforth's SP@, SP! and SP0.

#include <memory>

#include "vm/vm.h"
#include "vm/words/word_sets.h"

namespace forthsight::vm {
namespace {

// The stack lies outside Forth memory, so SP@ gives an address in a copy of it,
// which grows downwards as gforth's does.
class StackCopy {
 public:
  Address Bottom(Vm& vm) {
    // A handler may push a few cells past the limit.
    const UCell bytes =
        (vm.machine().stack_cells + Effect::kMaxItems) * kCellSize;
    if (start_ == 0) start_ = vm.heap().Allocate(bytes + kCellSize);
    if (start_ == 0) throw Throw{kAllocateFailed};
    return start_ + bytes;
  }

  // ( -- addr )
  void Fetch(Vm& vm) {
    Address at = Bottom(vm);
    for (int64_t i = 0; i < vm.depth(); ++i) {
      vm.memory().Store<UCell>(at -= kCellSize,
                               vm.machine().stack(kDataStack)[i]);
    }
    vm.PushUnsigned(at);
  }

  // ( i*x addr -- j*x ) Items that have gone come back from the copy.
  void Store(Vm& vm) {
    const Address bottom = Bottom(vm);
    const UCell depth = (bottom - vm.Pop()) / kCellSize;
    if (depth > kMaxStackCells) throw Throw{kInvalidAddress};
    while (vm.depth() < Signed(depth)) {
      vm.Push(vm.memory().Fetch(bottom - (vm.depth() + 1) * kCellSize));
    }
    vm.machine().depth[kDataStack] = Signed(depth);
  }

 private:
  Address start_ = 0;
};

}  // namespace

void AddStackPointer(WordSet& words) {
  const auto copy = std::make_shared<StackCopy>();
  words.Add("sp@", [copy](Vm& vm) { copy->Fetch(vm); });
  words.Add("sp!", [copy](Vm& vm) { copy->Store(vm); });
  words.vm().memory().Align();
  words.Add("sp0", [copy, cell = words.vm().memory().Comma(0)](Vm& vm) {
    vm.memory().Store<Address>(cell, copy->Bottom(vm));
    vm.PushUnsigned(cell);
  });
}

}  // namespace forthsight::vm
