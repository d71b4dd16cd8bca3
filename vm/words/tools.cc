// Programming-Tools and its extensions, but for SEE (see.cc), [IF] and its kin
// (interpreter_control.cc) and name tokens (name_tokens.cc).

#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "vm/vm.h"
#include "vm/words/number_output.h"
#include "vm/words/word_sets.h"

namespace forthsight::vm {
namespace {

void ShowStack(Vm& vm) {
  vm.Type('<' + FormatNumber(vm, vm.depth()) + "> ");
  for (int64_t i = 0; i < vm.depth(); ++i) {
    vm.Type(FormatNumber(vm, Signed(vm.machine().stack(kDataStack)[i])) + ' ');
  }
}

// ( addr u -- )
void Dump(Vm& vm) {
  constexpr size_t kRowBytes = 16;
  const std::string_view bytes = vm.PopText();
  for (size_t start = 0; start < bytes.size(); start += kRowBytes) {
    const std::string_view row = bytes.substr(start, kRowBytes);
    std::string numbers;
    std::string characters;
    for (const char byte : row) {
      absl::StrAppendFormat(&numbers, " %02X", static_cast<uint8_t>(byte));
      characters += absl::ascii_isprint(byte) ? byte : '.';
    }
    vm.Type(absl::StrFormat("\n%08X:%-48s  %s", vm.memory().AddressOf(row),
                            numbers, characters));
    Vm::Check(vm.Attend());
  }
  vm.Type("\n");
}

void Words(Vm& vm) {
  constexpr size_t kColumns = 79;
  const Dictionary& dictionary = vm.dictionary();
  if (dictionary.order().empty()) throw Throw{kSearchOrderUnderflow};
  size_t column = kColumns;
  for (const WordId word : dictionary.WordsIn(dictionary.order().back())) {
    const std::string& name = dictionary[word].name;
    const bool fits = column + 1 + name.size() <= kColumns;
    column = (fits ? column + 1 : 0) + name.size();
    vm.Type((fits ? ' ' : '\n') + name);
  }
  vm.Type("\n");
}

// ( i*x n -- ) ( R: -- i*x n )
void NToR(Vm& vm) {
  const UCell count = vm.Pop();
  for (UCell i = 0; i < count; ++i) vm.PushReturn(vm.Pop());
  vm.PushReturn(Signed(count));
}

// ( -- i*x n ) ( R: i*x n -- )
void NRFrom(Vm& vm) {
  const UCell count = vm.PopReturn();
  for (UCell i = 0; i < count; ++i) vm.Push(vm.PopReturn());
  vm.PushUnsigned(count);
}

// ( "name" -- )
void Forget(Vm& vm) {
  Dictionary& dictionary = vm.dictionary();
  const std::string_view name = vm.input().ParseRequiredName();
  const WordId word = dictionary.FindIn(dictionary.current(), name);
  if (word == kNoWord) vm.Fail(kUndefinedWord, name);
  if (dictionary[word].built_in) vm.Fail(kInvalidForget, name);
  vm.memory().Allot(Signed(dictionary[word].here_before - vm.memory().here()));
  dictionary.Forget(word);
}

}  // namespace

void AddTools(WordSet& words) {
  words.Add(".s", ShowStack);
  words.Add("?", [](Vm& vm) {
    vm.Type(FormatNumber(vm, vm.memory().Fetch(vm.Pop())) + ' ');
  });
  words.Add("dump", Dump);
  words.Add("words", Words);
  words.Alias("cs-pick", "pick");
  words.Alias("cs-roll", "roll");
  words.Add("n>r", NToR);
  words.Add("nr>", NRFrom);
  words.Add("forget", Forget);
}

}  // namespace forthsight::vm
