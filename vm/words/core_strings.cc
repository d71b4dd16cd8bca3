// Core and Core Ext: characters and strings in the source.

#include "vm/vm.h"
#include "vm/words/text.h"
#include "vm/words/word_sets.h"

namespace forthsight::vm {
namespace {

Cell ParseCharacter(Vm& vm) {
  std::string_view name = vm.input().ParseRequiredName();
  return Signed(TakeUtf8(name));
}

// An interpreted string lasts for ever, since programs for gforth count on it.
void StringLiteral(Vm& vm, std::string_view text) {
  if (!vm.compiler().compiling()) return vm.PushText(AllocateCopy(vm, text));
  vm.compiler().EmitText(Runtime::kString, Op::kString, text);
}

}  // namespace

void AddCoreStrings(WordSet& words) {
  words.Add("char", [](Vm& vm) { vm.Push(ParseCharacter(vm)); });
  words.Compiling("[char]",
                  [](Vm& vm) { vm.compiler().Literal(ParseCharacter(vm)); });
  words.Immediate("s\"",
                  [](Vm& vm) { StringLiteral(vm, vm.input().Parse('"')); });
  words.Immediate("s\\\"", [](Vm& vm) { StringLiteral(vm, ParseEscaped(vm)); });
  words.Immediate(".\\\"", [](Vm& vm) {
    const std::string text = ParseEscaped(vm);
    if (!vm.compiler().compiling()) return vm.Type(text);
    vm.compiler().EmitText(Runtime::kPrint, Op::kHost, text);
  });
  words.Add("\\\"-parse", [](Vm& vm) { vm.PushTransient(ParseEscaped(vm)); });
}

}  // namespace forthsight::vm
