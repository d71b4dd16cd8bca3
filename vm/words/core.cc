// Core and Core Ext: the data space, memory, execution, and plain output. The
// words that are single instructions are in primitives.inc.

#include <cstring>

#include "vm/vm.h"
#include "vm/words/word_sets.h"

namespace forthsight::vm {
namespace {

// ( addr u -- )
void Fill(Vm& vm, Cell byte) {
  const UCell length = vm.Pop();
  std::memset(vm.memory().Bytes(vm.Pop(), length), static_cast<int>(byte),
              length);
}

// ( from to u -- )
void Move(Vm& vm) {
  const UCell length = vm.Pop();
  const Address to = vm.Pop();
  vm.memory().Write(to, vm.memory().Text(vm.Pop(), length));
}

}  // namespace

void AddCore(WordSet& words) {
  words.Constant("true", Flag(true));
  words.Constant("false", Flag(false));
  words.Constant("bl", ' ');
  words.Constant("state", kStateAddress);
  words.Constant("base", kBaseAddress);
  words.Constant("pad", Signed(words.vm().memory().Allot(kPadBytes)));
  words.Add("decimal", [](Vm& vm) { vm.memory().Store(kBaseAddress, 10); });
  words.Add("hex", [](Vm& vm) { vm.memory().Store(kBaseAddress, 16); });
  words.Add("depth", [](Vm& vm) { vm.Push(vm.depth()); });

  words.Constant("dp", kDpAddress);
  words.Add("unused", [](Vm& vm) { vm.PushUnsigned(vm.memory().unused()); });
  words.Add("align", [](Vm& vm) { vm.memory().Align(); });
  words.Add("fill", [](Vm& vm) { Fill(vm, vm.Pop()); });
  words.Add("erase", [](Vm& vm) { Fill(vm, 0); });
  words.Add("blank", [](Vm& vm) { Fill(vm, ' '); });
  words.Add("move", Move);

  words.Add("quit", [](Vm& vm) { vm.Unwind({Outcome::kQuit}); });
  words.Add("bye", [](Vm& vm) { vm.Unwind({Outcome::kBye}); });

  words.Add("type", [](Vm& vm) { vm.Type(vm.PopText()); });
  words.Add("emit", [](Vm& vm) { vm.Emit(static_cast<char>(vm.Pop())); });
  words.Add("cr", [](Vm& vm) { vm.Emit('\n'); });
  words.Add("space", [](Vm& vm) { vm.Emit(' '); });
  words.Add("spaces", [](Vm& vm) { vm.TypeSpaces(vm.Pop()); });
}

}  // namespace forthsight::vm
