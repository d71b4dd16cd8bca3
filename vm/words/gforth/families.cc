#include "vm/words/gforth/families.h"

#include "vm/vm.h"

namespace forthsight::vm {

void DeclareFamilies(LateWords& words) {
  DeclareArithmetic(words);
  DeclareMemory(words);
  DeclareStackPointer(words);
  DeclareText(words);
  DeclareHeapStrings(words);
  DeclareControl(words);
  DeclareDefining(words);
  DeclareValues(words);
  DeclareClosures(words);
  DeclareNameTokens(words);
  DeclareVocabularies(words);
  DeclareFloatingOutput(words);
  DeclareOutput(words);
  DeclareIncluding(words);
  DeclareSystem(words);
  DeclareDebugging(words);
}

Address AllocateOrThrow(Vm& vm, UCell bytes) {
  const Address address = vm.heap().Allocate(bytes);
  if (address == 0) throw Throw{kAllocateFailed};
  return address;
}

}  // namespace forthsight::vm
