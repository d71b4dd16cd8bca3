#include "vm/text/late_words.h"

#include <algorithm>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "vm/text/numbers.h"
#include "vm/vm.h"
#include "vm/words/gforth/families.h"

namespace forthsight::vm {
namespace {

// What ROOT holds before a program adds to it.
constexpr std::string_view kRootNames[] = {"order", "set-order",
                                           "forth-wordlist", "forth", "words"};

bool IsPart(std::string_view name) { return name.starts_with('('); }

}  // namespace

void LateWords::Declare(std::string_view name, Maker make) {
  recipes_.emplace(name, Recipe{std::move(make)});
  if (!IsPart(name)) names_.push_back(name);
}

LateWords::Recipe* LateWords::RecipeOf(std::string_view name) {
  if (recipes_.empty()) DeclareFamilies(*this);
  const auto found = recipes_.find(name);
  return found != recipes_.end() ? &found->second : nullptr;
}

WordId LateWords::Made(std::string_view name, Recipe& recipe) {
  if (recipe.word == kNoWord) {
    recipe.word = recipe.make(
        {.name = std::string(name), .built_in = true, .late = true});
  }
  return recipe.word;
}

WordListId LateWords::root() {
  if (!root_) root_ = vm_.dictionary().AddWordList();
  return *root_;
}

WordId LateWords::Find(std::string_view name) {
  const Dictionary& dictionary = vm_.dictionary();
  WordId word = root_ ? dictionary.FindIn(*root_, name) : kNoWord;
  if (word == kNoWord && dictionary.Searches(kForthWordList)) {
    word = FindIn(kForthWordList, name);
  }
  if (word == kNoWord && root_ && dictionary.Searches(*root_)) {
    word = FindIn(*root_, name);
  }
  return word;
}

WordId LateWords::FindIn(WordListId list, std::string_view name) {
  if (list == root_) {
    for (const std::string_view known : kRootNames) {
      if (SameName(name, known)) return BuiltIn(known);
    }
  }
  constexpr size_t kLongestName = 24;
  if (list != kForthWordList || name.size() > kLongestName || IsPart(name)) {
    return kNoWord;
  }
  char bytes[kLongestName];
  std::transform(name.begin(), name.end(), bytes, absl::ascii_tolower);
  const std::string_view folded(bytes, name.size());
  Recipe* recipe = RecipeOf(folded);
  return recipe != nullptr ? Made(folded, *recipe) : kNoWord;
}

std::vector<std::string_view> LateWords::NamesIn(WordListId list) {
  if (list == root_) return {std::begin(kRootNames), std::end(kRootNames)};
  if (list != kForthWordList) return {};
  if (recipes_.empty()) DeclareFamilies(*this);
  return names_;
}

WordId LateWords::BuiltIn(std::string_view name) {
  if (const auto found = early_.find(name); found != early_.end()) {
    return found->second;
  }
  const Dictionary& dictionary = vm_.dictionary();
  for (uint32_t index = 0; index < dictionary.size(); ++index) {
    const Word& word = dictionary[WordId{index}];
    if (!word.built_in || word.late) break;
    if (word.name == name) return early_[word.name] = WordId{index};
  }
  Recipe* recipe = RecipeOf(name);
  if (recipe == nullptr) vm_.Fail(kUndefinedWord, name);
  return Made(name, *recipe);
}

Address LateWords::BodyOf(std::string_view name) {
  return vm_.dictionary()[BuiltIn(name)].body;
}

void LateWords::Take(std::string_view phrase, bool compiling) {
  Compiler& compiler = vm_.compiler();
  InputSource source(phrase);
  // Only a structure parses, and then no word of the program's can run.
  std::optional<Input::Scope> scope;
  if (compiling) scope.emplace(vm_.input(), source);
  const auto next_name = [&]() -> std::string_view {
    if (compiling) return vm_.input().ParseName();
    const std::string_view name = phrase.substr(0, phrase.find(' '));
    phrase.remove_prefix(std::min(name.size() + 1, phrase.size()));
    return name;
  };
  // A phrase in a program's definition must not see the program's locals.
  const bool own = compiling && compiler.open_count() > 0 &&
                   vm_.dictionary()[compiler.open_word()].late;
  for (std::string_view name; !(name = next_name()).empty();) {
    const Local* local = own ? compiler.FindLocal(name) : nullptr;
    const std::optional<Integer> number = ParseInteger(name, 10);
    if (local != nullptr) {
      compiler.FetchLocal(*local);
    } else if (number || name.starts_with('`')) {
      const Cell cell = number ? static_cast<Cell>(number->value)
                               : ExecutionToken(BuiltIn(name.substr(1)));
      compiling ? compiler.Literal(cell) : vm_.Push(cell);
    } else if (const WordId word = BuiltIn(name); !compiling) {
      vm_.Execute(word);
    } else if (vm_.dictionary()[word].immediate) {
      vm_.dictionary()[word].function(vm_);
    } else {
      compiler.Compile(word);
    }
  }
}

void LateWords::Compile(std::string_view phrase) { Take(phrase, true); }

void LateWords::Perform(std::string_view phrase) {
  Take(phrase, vm_.compiler().compiling());
}

WordId LateWords::DefineColon(Word word, std::string_view phrase) {
  Compiler& compiler = vm_.compiler();
  // The program may be in the middle of anything, and must find it unchanged.
  const absl::Cleanup restore = [&, open = compiler.open_count(),
                                 state = vm_.memory().Fetch(kStateAddress),
                                 depth = vm_.depth()] {
    compiler.Abandon(open);
    vm_.memory().StoreVariable(kStateAddress, state);
    vm_.machine().depth[kDataStack] = depth;
  };
  compiler.Begin(vm_.dictionary().Add(std::move(word), {}));
  Compile(phrase);
  return compiler.End();
}

void LateWords::Add(std::string_view name, HostFunction function) {
  Declare(name, [this, function = std::move(function)](Word word) {
    word.function = function;
    return vm_.dictionary().Add(std::move(word), {Op::kHost});
  });
}

void LateWords::Immediate(std::string_view name, HostFunction function) {
  Declare(name, [this, function = std::move(function)](Word word) {
    word.function = function;
    word.immediate = true;
    return vm_.dictionary().Add(std::move(word), {Op::kHost});
  });
}

void LateWords::Compiling(std::string_view name, HostFunction function) {
  Declare(name, [this, function = std::move(function)](Word word) {
    word.function = function;
    word.immediate = word.compile_only = true;
    return vm_.dictionary().Add(std::move(word), {Op::kHost});
  });
}

void LateWords::Primitive(std::string_view name, Action action) {
  Declare(name, [this, action](Word word) {
    return vm_.dictionary().Add(std::move(word), action);
  });
}

void LateWords::Constant(std::string_view name, Cell value) {
  Primitive(name, {Op::kLiteral, static_cast<UCell>(value)});
}

void LateWords::Data(std::string_view name, Op op, Cell value) {
  Declare(name, [this, op, value](Word word) {
    const Address body = AllocateOrThrow(vm_, kCellSize);
    vm_.memory().Store(body, value);
    word.body = body;
    return vm_.dictionary().Add(std::move(word), {op, body});
  });
}

void LateWords::Deferred(std::string_view name, std::string_view action) {
  Declare(name, [this, action](Word word) {
    const Address body = AllocateOrThrow(vm_, kCellSize);
    vm_.memory().Store(body, ExecutionToken(BuiltIn(action)));
    word.body = body;
    return vm_.dictionary().Add(std::move(word), {Op::kDefer, body});
  });
}

void LateWords::Define(std::initializer_list<Entry> definitions) {
  for (const Entry& entry : definitions) {
    Declare(entry.name, [this, phrase = entry.text](Word word) {
      return DefineColon(std::move(word), phrase);
    });
  }
}

void LateWords::Macros(std::initializer_list<Entry> macros) {
  for (const Entry& entry : macros) {
    Compiling(entry.name,
              [phrase = entry.text](Vm& vm) { vm.late().Compile(phrase); });
  }
}

void LateWords::Aliases(std::initializer_list<Entry> aliases) {
  for (const Entry& entry : aliases) {
    Declare(entry.name, [this, original = entry.text](Word word) {
      Dictionary& dictionary = vm_.dictionary();
      const WordId old = BuiltIn(original);
      word.function = dictionary[old].function;
      word.direct = dictionary[old].direct;
      word.immediate = dictionary[old].immediate;
      word.compile_only = dictionary[old].compile_only;
      return dictionary.Add(std::move(word), dictionary.ActionOf(old));
    });
  }
}

}  // namespace forthsight::vm
