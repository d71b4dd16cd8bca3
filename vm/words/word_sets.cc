#include "vm/words/word_sets.h"

#include <utility>

#include "vm/vm.h"

namespace forthsight::vm {

WordId WordSet::Primitive(std::string_view name, Action action) {
  Dictionary& dictionary = vm_.dictionary();
  const WordId word =
      dictionary.Add({.name = std::string(name), .built_in = true}, action);
  dictionary.Reveal(word, dictionary.current());
  return word;
}

WordId WordSet::Add(std::string_view name, HostFunction function) {
  const WordId word = Primitive(name, {Op::kHost});
  vm_.dictionary()[word].function = std::move(function);
  return word;
}

WordId WordSet::Immediate(std::string_view name, HostFunction function) {
  const WordId word = Add(name, std::move(function));
  vm_.dictionary()[word].immediate = true;
  return word;
}

WordId WordSet::Compiling(std::string_view name, HostFunction function) {
  const WordId word = Immediate(name, std::move(function));
  vm_.dictionary()[word].compile_only = true;
  return word;
}

WordId WordSet::Constant(std::string_view name, Cell value) {
  return Primitive(name, {Op::kLiteral, static_cast<UCell>(value)});
}

Address WordSet::Variable(std::string_view name, Cell value) {
  vm_.memory().Align();
  const Address address = vm_.memory().Comma(value);
  vm_.dictionary()[Constant(name, Signed(address))].body = address;
  return address;
}

WordId WordSet::Alias(std::string_view name, std::string_view original) {
  Dictionary& dictionary = vm_.dictionary();
  const WordId old = BuiltIn(original);
  const WordId id = Primitive(name, dictionary.ActionOf(old));
  dictionary[id].function = dictionary[old].function;
  dictionary[id].direct = dictionary[old].direct;
  dictionary[id].immediate = dictionary[old].immediate;
  dictionary[id].compile_only = dictionary[old].compile_only;
  return id;
}

void WordSet::Implement(Runtime name, HostFunction function) {
  vm_.dictionary()[Compiler::WordOf(name)].function = std::move(function);
}

WordId WordSet::BuiltIn(std::string_view name) const {
  const WordId word = vm_.dictionary().FindIn(kForthWordList, name);
  if (word == kNoWord) vm_.Fail(kUndefinedWord, name);
  return word;
}

void AddWordSets(Vm& vm) {
  WordSet words(vm);
  for (size_t op = 0; op < kOpCount; ++op) {
    if (!kOps[op].word.empty()) {
      words.Primitive(kOps[op].word, {static_cast<Op>(op)});
    }
  }
  AddCore(words);
  AddCoreParsing(words);
  AddCoreDefining(words);
  AddCoreCompiling(words);
  AddCoreControl(words);
  AddCoreStrings(words);
  AddNumberInput(words);
  AddNumberOutput(words);
  AddDouble(words);
  AddEnvironment(words);
  AddFacility(words);
  AddFile(words);
  AddFloating(words);
  AddFloatingOutput(words);
  AddLocals(words);
  AddMemoryAllocation(words);
  AddSearchOrder(words);
  AddString(words);
  AddStructures(words);
  AddTools(words);
  AddBlock(words);
  AddExtendedCharacter(words);
  AddSee(words);
  AddObsolescent(words);
  AddProcess(words);
  AddException(words);
  AddIncluding(words);
  AddInterpreterControl(words);
  AddNameTokens(words);
  AddStackPointer(words);
  AddGforth(words);
}

}  // namespace forthsight::vm
