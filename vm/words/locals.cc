// Locals and its extensions, and gforth's { } with types.

#include <string>
#include <vector>

#include "vm/vm.h"
#include "vm/words/word_sets.h"

namespace forthsight::vm {
namespace {

struct Type {
  const char* specifier;
  LocalKind kind;
  // For a local that gives its address: how its first value is stored.
  const char* store = nullptr;
  int cells = 1;
};

constexpr Type kTypes[] = {
    {"w:", LocalKind::kCell},          {"c:", LocalKind::kCell},
    {"d:", LocalKind::kDouble},        {"f:", LocalKind::kFloat},
    {"w^", LocalKind::kAddress, "!"},  {"c^", LocalKind::kAddress, "c!"},
    {"f^", LocalKind::kAddress, "f!"}, {"d^", LocalKind::kAddress, "2!", 2},
};

const Type* FindType(std::string_view name) {
  for (const Type& type : kTypes) {
    if (SameName(name, type.specifier)) return &type;
  }
  return nullptr;
}

// The oldest word of the name, which the program cannot have replaced.
WordId BuiltIn(Vm& vm, std::string_view name) {
  uint32_t word = 0;
  while (vm.dictionary()[WordId{word}].name != name) ++word;
  return WordId{word};
}

// Gives an empty name at the end of the list.
std::string_view ParseInList(Vm& vm, std::string_view end) {
  const std::string_view name = vm.input().ParseNameAcrossLines();
  if (name.empty()) {
    vm.Fail(kZeroLengthName, "the locals have no closing " + std::string(end));
  }
  return name == end ? "" : name;
}

void AddInitialised(Vm& vm, std::string_view name) {
  vm.compiler().StoreLocal(vm.compiler().AddLocal(name, LocalKind::kCell),
                           Runtime::kLocalStore);
}

// ( "arguments | others -- comment }" -- )
void Declare(Vm& vm, std::string_view end) {
  Compiler& compiler = vm.compiler();
  std::vector<std::pair<Local, const Type*>> arguments;
  const Type* type = kTypes;
  bool initialised = true;
  for (std::string_view name; !(name = ParseInList(vm, end)).empty();) {
    if (name == "--") {
      while (!ParseInList(vm, end).empty()) continue;
      break;
    }
    if (name == "|") {
      initialised = false;
    } else if (name == "\\" || name == "(") {
      vm.input().Parse(name == "(" ? ')' : '\n');
    } else if (const Type* specified = FindType(name)) {
      type = specified;
    } else {
      // A later slot has a lower address, so a second cell comes first.
      if (type->cells == 2) compiler.AddLocal("", type->kind);
      const Local local = compiler.AddLocal(name, type->kind);
      if (initialised) arguments.emplace_back(local, type);
      type = kTypes;
    }
  }
  for (auto it = arguments.rbegin(); it != arguments.rend(); ++it) {
    if (it->second->store == nullptr) {
      compiler.StoreLocal(it->first, Runtime::kLocalStore);
    } else {
      compiler.FetchLocal(it->first);
      compiler.Compile(BuiltIn(vm, it->second->store));
    }
  }
}

}  // namespace

void AddLocals(WordSet& words) {
  words.Add("(local)", [](Vm& vm) {
    const std::string_view name = vm.PopText();
    if (!name.empty()) AddInitialised(vm, name);
  });
  words.Compiling("locals|", [](Vm& vm) {
    for (std::string_view name; !(name = ParseInList(vm, "|")).empty();) {
      AddInitialised(vm, name);
    }
  });
  words.Compiling("{:", [](Vm& vm) { Declare(vm, ":}"); });
  words.Compiling("{", [](Vm& vm) { Declare(vm, "}"); });
  words.Compiling("scope", [](Vm& vm) { vm.Push(vm.compiler().OpenScope()); });
  words.Compiling("endscope",
                  [](Vm& vm) { vm.compiler().CloseScope(vm.Pop()); });
}

}  // namespace forthsight::vm
