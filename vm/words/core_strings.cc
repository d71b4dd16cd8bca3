// Core and Core Ext: characters and strings in the source.

#include <string>

#include "vm/text/numbers.h"
#include "vm/text/utf8.h"
#include "vm/vm.h"
#include "vm/words/word_sets.h"

namespace forthsight::vm {
namespace {

Cell ParseCharacter(Vm& vm) {
  std::string_view name = vm.input().ParseRequiredName();
  return Signed(TakeUtf8(name));
}

UCell TakeDigits(std::string_view& text, UCell base, size_t most) {
  UDoubleCell value = 0;
  text.remove_prefix(AccumulateDigits(text.substr(0, most), base, value));
  return static_cast<UCell>(value);
}

// Takes what follows a backslash.
std::string TakeEscape(std::string_view& text) {
  constexpr std::string_view kLetters = "abeflnqrtvz";
  constexpr char kMeanings[] = "\a\b\x1b\f\n\n\"\r\t\v";
  const char letter = text[0];
  if (letter >= '0' && letter <= '7') {
    return {static_cast<char>(TakeDigits(text, 8, 3))};
  }
  text.remove_prefix(1);
  if (letter == 'm') return "\r\n";
  if (letter == 'x') return {static_cast<char>(TakeDigits(text, 16, 2))};
  if (letter == 'u') return EncodeUtf8(TakeDigits(text, 16, 4));
  if (letter == 'U') return EncodeUtf8(TakeDigits(text, 16, 8));
  const size_t index = kLetters.find(letter);
  return {index == kLetters.npos ? letter : kMeanings[index]};
}

// Parses up to an unescaped quote, as S\" does.
std::string ParseEscaped(Vm& vm) {
  std::string_view rest = vm.input().Rest();
  const size_t available = rest.size();
  std::string text;
  while (!rest.empty()) {
    const char character = rest[0];
    rest.remove_prefix(1);
    if (character == '"') break;
    if (character == '\\' && !rest.empty()) {
      text += TakeEscape(rest);
    } else {
      text += character;
    }
  }
  vm.input().Skip(available - rest.size());
  return text;
}

// An interpreted string lasts for ever, since programs for gforth count on it.
void StringLiteral(Vm& vm, std::string_view text) {
  if (!vm.compiler().compiling()) return vm.PushText(vm.heap().Copy(text));
  vm.compiler().EmitText(Runtime::kString, Op::kString, text);
}

// ( "ccc<quote>" -- )
void CountedString(Vm& vm) {
  const std::string_view text = vm.input().Parse('"');
  vm.compiler().Emit(Runtime::kCountedString, Op::kLiteral, vm.memory().here());
  vm.memory().CommaCounted(text);
}

void Print(Vm& vm, std::string_view text) {
  if (!vm.compiler().compiling()) return vm.Type(text);
  vm.compiler().EmitText(Runtime::kPrint, Op::kHost, text);
}

}  // namespace

void AddCoreStrings(WordSet& words) {
  words.Add("char", [](Vm& vm) { vm.Push(ParseCharacter(vm)); });
  words.Compiling("[char]",
                  [](Vm& vm) { vm.compiler().Literal(ParseCharacter(vm)); });
  words.Immediate("s\"",
                  [](Vm& vm) { StringLiteral(vm, vm.input().Parse('"')); });
  words.Immediate("s\\\"", [](Vm& vm) { StringLiteral(vm, ParseEscaped(vm)); });
  words.Add("\\\"-parse", [](Vm& vm) { vm.PushTransient(ParseEscaped(vm)); });
  words.Compiling("c\"", CountedString);
  words.Compiling("abort\"", [](Vm& vm) {
    vm.compiler().EmitText(Runtime::kAbortQuote, Op::kAbortIf,
                           vm.input().Parse('"'));
  });

  words.Immediate(".\"", [](Vm& vm) { Print(vm, vm.input().Parse('"')); });
  words.Immediate(".\\\"", [](Vm& vm) { Print(vm, ParseEscaped(vm)); });
  words.Implement(Runtime::kPrint, [](Vm& vm) {
    vm.Type(vm.memory().Text(PackedAddress(vm.operand()),
                             PackedSmall(vm.operand())));
  });
}

}  // namespace forthsight::vm
