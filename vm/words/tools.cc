// Programming-Tools and its extensions, with gforth's relatives of them. SEE is
// in see.cc.

#include <map>
#include <string>
#include <vector>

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

// Passes over source up to the matching [ELSE] or [THEN].
void SkipConditional(Vm& vm) {
  for (int64_t open = 1; open > 0;) {
    const std::string_view name = vm.input().ParseNameAcrossLines();
    if (name.empty()) return;
    if (name[0] != '[') continue;
    if (SameName(name, "[if]") || SameName(name, "[ifdef]") ||
        SameName(name, "[ifundef]")) {
      ++open;
    } else if (SameName(name, "[then]") || SameName(name, "[endif]") ||
               (open == 1 && SameName(name, "[else]"))) {
      --open;
    }
  }
}

bool ParseDefined(Vm& vm) {
  const std::string_view name = vm.input().ParseName();
  return vm.compiler().FindLocal(name) != nullptr || vm.Find(name) != kNoWord;
}

void AddConditionals(WordSet& words) {
  words.Immediate("[if]", [](Vm& vm) {
    if (vm.Pop() == 0) SkipConditional(vm);
  });
  words.Immediate("[ifdef]", [](Vm& vm) {
    if (!ParseDefined(vm)) SkipConditional(vm);
  });
  words.Immediate("[ifundef]", [](Vm& vm) {
    if (ParseDefined(vm)) SkipConditional(vm);
  });
  words.Immediate("[else]", [](Vm& vm) { SkipConditional(vm); });
  words.Immediate("[then]", [](Vm&) {});
  words.Alias("[endif]", "[then]");
  words.Immediate("[defined]", [](Vm& vm) { vm.PushFlag(ParseDefined(vm)); });
  words.Immediate("[undefined]",
                  [](Vm& vm) { vm.PushFlag(!ParseDefined(vm)); });
  words.Add("defined", [](Vm& vm) { vm.PushFlag(ParseDefined(vm)); });
}

// A name token differs from the execution token only for a synonym.
WordId PopName(Vm& vm) { return vm.dictionary().FromToken(vm.Pop()); }

void PushName(Vm& vm, WordId word) {
  vm.Push(word == kNoWord ? 0 : ExecutionToken(word));
}

Word& DefineSynonym(Vm& vm, std::string_view name, WordId original) {
  Dictionary& dictionary = vm.dictionary();
  if (name.empty()) throw Throw{kZeroLengthName};
  const WordId word = vm.AddWord(name, {});
  dictionary[word].meaning = dictionary[original].meaning;
  dictionary.Reveal(word, dictionary.current());
  return dictionary[word];
}

// ( "new" "old" -- )
void Synonym(Vm& vm) {
  const std::string name = vm.TakeName();
  const WordId original = vm.ParseWord();
  Word& word = DefineSynonym(vm, name, original);
  word.immediate = vm.dictionary()[original].immediate;
  word.compile_only = vm.dictionary()[original].compile_only;
}

// ( i*x xt wid -- j*x )
void TraverseWordList(Vm& vm) {
  const WordListId list = vm.dictionary().ToWordList(vm.Pop());
  const WordId visit = vm.PopWord();
  for (const WordId word : vm.dictionary().WordsIn(list)) {
    PushName(vm, word);
    vm.Execute(visit);
    if (vm.Pop() == 0) return;
  }
}

void AddNameTokens(WordSet& words) {
  words.Add("traverse-wordlist", TraverseWordList);
  words.Add("find-name", [](Vm& vm) { PushName(vm, vm.Find(vm.PopText())); });
  words.Add("find-name-in", [](Vm& vm) {
    const WordListId list = vm.dictionary().ToWordList(vm.Pop());
    PushName(vm, vm.dictionary().FindIn(list, vm.PopText()));
  });
  // A name is copied to Forth memory when it is first asked for.
  words.Add("name>string", [copies = std::map<WordId, std::string_view>()](
                               Vm& vm) mutable {
    const WordId word = PopName(vm);
    if (!copies.contains(word)) {
      copies.emplace(word, vm.heap().Copy(vm.dictionary()[word].name));
    }
    vm.PushText(copies[word]);
  });
  words.Add("name>interpret", [](Vm& vm) {
    const WordId word = PopName(vm);
    vm.dictionary()[word].compile_only ? vm.Push(0) : vm.PushWord(word);
  });
  words.Add("name>int", [](Vm& vm) { vm.PushWord(PopName(vm)); });
  const auto push_compilation = [execute = words.BuiltIn("execute"),
                                 compile = words.BuiltIn("compile,")](
                                    Vm& vm, WordId word) {
    vm.PushWord(word);
    vm.PushWord(vm.dictionary()[word].immediate ? execute : compile);
  };
  words.Add("name>compile", [=](Vm& vm) { push_compilation(vm, PopName(vm)); });
  words.Alias("name>comp", "name>compile");
  words.Add("comp'", [=](Vm& vm) { push_compilation(vm, vm.ParseWord()); });
  words.Add(">name", [](Vm& vm) {
    const WordId word = vm.dictionary().Executable(vm.Pop());
    const bool named = word != kNoWord && !vm.dictionary()[word].name.empty();
    PushName(vm, named ? word : kNoWord);
  });
  words.Add(".name",
            [](Vm& vm) { vm.Type(vm.dictionary()[PopName(vm)].name + ' '); });
  words.Alias("id.", ".name");
  words.Alias(".id", ".name");
  words.Add("latest", [](Vm& vm) {
    const WordId word = vm.dictionary().latest();
    const bool named = word != kNoWord && !vm.dictionary()[word].name.empty();
    PushName(vm, named ? word : kNoWord);
  });
  words.Add("latestxt", [](Vm& vm) {
    const WordId word = vm.dictionary().latest();
    word == kNoWord ? vm.Push(0) : vm.PushWord(word);
  });
  words.Alias("lastxt", "latestxt");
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
  words.Add("synonym", Synonym);
  words.Add("alias", [](Vm& vm) {
    const WordId original = vm.PopWord();
    DefineSynonym(vm, vm.TakeName(), original);
  });
  AddConditionals(words);
  AddNameTokens(words);
}

}  // namespace forthsight::vm
