// Memory-Allocation, and gforth's copies on the heap.

#include "vm/vm.h"
#include "vm/words/word_sets.h"

namespace forthsight::vm {
namespace {

// ( addr1 u -- addr2 ior )
void Resize(Vm& vm) {
  const UCell bytes = vm.Pop();
  const Address old = vm.Pop();
  const Address resized = vm.heap().Resize(old, bytes);
  vm.PushUnsigned(resized != 0 ? resized : old);
  vm.Push(resized != 0 ? Cell{0} : kResizeFailed);
}

// ( addr1 u1 more -- extension addr2 u2 )
void ExtendMem(Vm& vm) {
  const UCell more = vm.Pop();
  const UCell length = vm.Pop();
  const Address resized = vm.heap().Resize(vm.Pop(), length + more);
  if (resized == 0) throw Throw{kResizeFailed};
  vm.PushUnsigned(resized + length);
  vm.PushUnsigned(resized);
  vm.PushUnsigned(length + more);
}

}  // namespace

void AddMemoryAllocation(WordSet& words) {
  words.Add("allocate", [](Vm& vm) {
    const Address address = vm.heap().Allocate(vm.Pop());
    vm.PushUnsigned(address);
    vm.Push(address != 0 ? Cell{0} : kAllocateFailed);
  });
  // As in C and gforth, freeing address 0 does nothing.
  words.Add("free", [](Vm& vm) {
    const Address address = vm.Pop();
    vm.Push(address == 0 || vm.heap().Free(address) ? Cell{0} : kFreeFailed);
  });
  words.Add("resize", Resize);
  words.Add("save-mem",
            [](Vm& vm) { vm.PushText(vm.heap().Copy(vm.PopText())); });
  words.Add("extend-mem", ExtendMem);
}

}  // namespace forthsight::vm
