// gforth's everyday words that belong with none of the standard's sets.

#include <algorithm>

#include "vm/vm.h"
#include "vm/words/word_sets.h"

namespace forthsight::vm {
namespace {

void AddShorthands(WordSet& words) {
  words.Constant("cell", kCellSize);
  words.Primitive("cell-", {Op::kField, static_cast<UCell>(-kCellSize)});
  words.Primitive("char-", {Op::kField, static_cast<UCell>(-1)});
  words.Alias("w@", "uw@");
  words.Alias("l@", "ul@");
  words.Add("w,", [](Vm& vm) { vm.memory().Comma<uint16_t>(vm.Pop()); });
  words.Add("l,", [](Vm& vm) { vm.memory().Comma<uint32_t>(vm.Pop()); });
  words.Alias("maxalign", "align");
  words.Alias("maxaligned", "aligned");
  words.Alias("cfalign", "align");
  words.Alias("cfaligned", "aligned");
  words.Add("umin", [](Vm& vm) {
    vm.PushUnsigned(std::min(vm.PopUnsigned(), vm.PopUnsigned()));
  });
  words.Add("umax", [](Vm& vm) {
    vm.PushUnsigned(std::max(vm.PopUnsigned(), vm.PopUnsigned()));
  });
  words.Add("sgn", [](Vm& vm) { vm.Push(std::clamp<Cell>(vm.Pop(), -1, 1)); });
  words.Add("clearstack", [](Vm& vm) { vm.machine().depth[kDataStack] = 0; });
  words.Add("clearstacks", [](Vm& vm) {
    vm.machine().depth[kDataStack] = vm.machine().depth[kFloatStack] = 0;
  });
}

}  // namespace

void AddGforth(WordSet& words) {
  AddShorthands(words);
  words.Variable("warnings", Flag(true));
  words.Constant("dpl", Signed(words.vm().decimals_address()));
  words.Alias("parse-word", "parse-name");
  words.Alias("name", "parse-name");
  words.Add("noname", [](Vm& vm) { vm.set_next_name(""); });
  words.Add("nextname", [](Vm& vm) { vm.set_next_name(vm.PopText()); });
}

}  // namespace forthsight::vm
