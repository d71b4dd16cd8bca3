// The built-ins that came after release 1.0.0. Every new built-in is one, so
// that it cannot change a program that already runs:
//
// - It is found only where the search order has no word of its name.
// - Its key is "name #0", which no program's word has, and a body hash covers
//   only its name. So a program's own word of that name keeps its key, and its
//   callers keep their hashes even if [UNDEFINED] now picks the built-in.
// - It enters the dictionary when it is first wanted, and takes no data space.
//   A run that wants none pays nothing for them.

#ifndef FORTHSIGHT_VM_TEXT_LATE_WORDS_H_
#define FORTHSIGHT_VM_TEXT_LATE_WORDS_H_

#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "vm/engine/cell.h"
#include "vm/engine/machine.h"
#include "vm/text/dictionary.h"

namespace forthsight::vm {

class Vm;

class LateWords {
 public:
  explicit LateWords(Vm& vm) : vm_(vm) {}

  // ---- Using them.

  // For a name that the search order lacks: in ROOT, or else a late word.
  WordId Find(std::string_view name);
  // For a name that the list lacks.
  WordId FindIn(WordListId list, std::string_view name);
  // The names that FindIn knows for the list, without making their words.
  std::vector<std::string_view> NamesIn(WordListId list);
  // The list that ROOT names. It is searched last whatever the order is.
  WordListId root();

  // Any built-in, early or late, whatever the program has redefined.
  WordId BuiltIn(std::string_view name);
  // Where a built-in variable or value is kept.
  Address BodyOf(std::string_view name);

  // A phrase is Forth made of built-ins, decimal numbers, locals and `name for
  // a token. It may use no word that takes data space or looks up a name.
  // Compile adds it to the open definition; what that takes is no event.
  void Compile(std::string_view phrase);
  // Compiles it, or when interpreting executes it, if it has no structure.
  void Perform(std::string_view phrase);

  // ---- Declaring them. Names are in lower case, and they and the phrases must
  // last. A name in parentheses is a part of other words, and cannot be found.

  void Add(std::string_view name, HostFunction function);
  void Immediate(std::string_view name, HostFunction function);
  // Immediate, and an error when interpreted.
  void Compiling(std::string_view name, HostFunction function);
  void Primitive(std::string_view name, Action action);
  void Constant(std::string_view name, Cell value);
  // A word that does `op` on a cell of its own.
  void Data(std::string_view name, Op op, Cell value = 0);
  // A deferred word, which starts as the built-in `action`.
  void Deferred(std::string_view name, std::string_view action);

  struct Entry {
    std::string_view name;
    std::string_view text;
  };
  // Colon definitions, each with a phrase as its body.
  void Define(std::initializer_list<Entry> definitions);
  // Compiling words, each of which compiles a phrase.
  void Macros(std::initializer_list<Entry> macros);
  // Other names for built-ins. Each is an event of its own.
  void Aliases(std::initializer_list<Entry> aliases);

 private:
  // Adds the word to the dictionary, given its name and marks.
  using Maker = std::function<WordId(Word)>;
  struct Recipe {
    Maker make;
    WordId word = kNoWord;
  };

  void Declare(std::string_view name, Maker make);
  Recipe* RecipeOf(std::string_view name);
  WordId Made(std::string_view name, Recipe& recipe);
  WordId DefineColon(Word word, std::string_view phrase);
  void Take(std::string_view phrase, bool compiling);

  Vm& vm_;
  // Both are filled when a name is first asked for.
  std::unordered_map<std::string_view, Recipe> recipes_;
  std::vector<std::string_view> names_;
  std::unordered_map<std::string_view, WordId> early_;
  std::optional<WordListId> root_;
};

}  // namespace forthsight::vm

#endif  // FORTHSIGHT_VM_TEXT_LATE_WORDS_H_
