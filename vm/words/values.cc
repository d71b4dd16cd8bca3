#include "vm/words/values.h"

#include <algorithm>
#include <array>
#include <string>

#include "absl/cleanup/cleanup.h"
#include "vm/text/literals.h"
#include "vm/vm.h"
#include "vm/words/core_defining.h"
#include "vm/words/gforth/families.h"

namespace forthsight::vm {
namespace {

constexpr size_t kAccesses = Index(Access::kAddress) + 1;

Runtime NameOfStore(Access access) {
  return access == Access::kIs ? Runtime::kIs : Runtime::kTo;
}

void PushOrCompile(Vm& vm, Cell cell) {
  vm.compiler().compiling() ? vm.compiler().Literal(cell) : vm.Push(cell);
}

void ExecuteOrCompile(Vm& vm, WordId word) {
  vm.compiler().compiling() ? vm.compiler().Compile(word) : vm.Execute(word);
}

// Does `op` on a data field: now, or when the definition runs.
void OnBody(Vm& vm, Runtime name, Op op, Address body) {
  if (vm.compiler().compiling()) return vm.compiler().Emit(name, op, body);
  const Memory& memory = vm.memory();
  if (op == Op::kFetchAt) return vm.Push(memory.Fetch(body));
  if (op == Op::kFStoreAt) return memory.Store<double>(body, vm.PopFloat());
  memory.Store(body, vm.Pop());
  if (op == Op::kTwoStoreAt) memory.Store(body + kCellSize, vm.Pop());
}

// ( access -- )
Access PopAccess(Vm& vm) {
  const UCell access = vm.Pop();
  if (access >= kAccesses) throw Throw{kArgumentTypeMismatch};
  return static_cast<Access>(access);
}

// ( "name" "to" "+to" "action-of" "is" "addr" -- ) Those that the line lacks
// are N/A, but for ADDR.
void DefineToTable(Vm& vm) {
  DefineWithBody(vm, Op::kLiteral);
  for (size_t access = 0; access < kAccesses; ++access) {
    const std::string_view name = vm.input().ParseName();
    const WordId word =
        !name.empty()
            ? vm.Find(name)
            : vm.late().BuiltIn(access + 1 < kAccesses ? "n/a" : "[noop]");
    if (word == kNoWord) vm.Fail(kUndefinedWord, name);
    vm.memory().Comma(ExecutionToken(vm.dictionary()[word].meaning));
  }
}

// ( xt table "name" -- ) A class is a word ( xt access -- ) that does the
// access to xt, or compiles it.
void DefineToClass(Vm& vm) {
  const Address table = vm.Pop();
  const WordId locate = vm.PopWord();
  vm.Define({Op::kHost}, [table, locate](Vm& vm) {
    const Access access = PopAccess(vm);
    const WordId word = vm.PopWord();
    vm.Push(vm.memory().Fetch(table + Index(access) * kCellSize));
    const WordId method = vm.PopWord();
    if (method == vm.late().BuiltIn("n/a")) {
      vm.Fail(kUnsupported, vm.dictionary()[word].name);
    }
    if (locate == vm.late().BuiltIn(">body")) {
      PushOrCompile(vm, Signed(vm.dictionary()[word].body));
    } else {
      PushOrCompile(vm, ExecutionToken(word));
      ExecuteOrCompile(vm, locate);
    }
    ExecuteOrCompile(vm, method);
  });
}

// A field that gives its value. Its data field holds its offset.
struct ValueField {
  std::string_view definer;
  // The names of its code and of its class.
  std::string_view code_name;
  std::string_view class_name;
  UCell size;
  // ( addr body -- x ), and then phrases ( x addr -- ).
  std::string_view code;
  std::string_view store;
  std::string_view add;
};

#define FIELD(name) name ":", "(" name "@)", "(" name "-to)"
constexpr ValueField kValueFields[] = {
    {FIELD("value"), 8, "@ + @", "!", "+!"},
    {FIELD("cvalue"), 1, "@ + c@", "c!", "c+!"},
    {FIELD("scvalue"), 1, "@ + c@ c>s", "c!", "c+!"},
    {FIELD("wvalue"), 2, "@ + uw@", "w!", "tuck uw@ + swap w!"},
    {FIELD("swvalue"), 2, "@ + sw@", "w!", "tuck uw@ + swap w!"},
    {FIELD("lvalue"), 4, "@ + ul@", "l!", "tuck ul@ + swap l!"},
    {FIELD("slvalue"), 4, "@ + sl@", "l!", "tuck ul@ + swap l!"},
    {FIELD("2value"), 16, "@ + 2@", "2!", "-rot third 2@ d+ rot 2!"},
    {FIELD("fvalue"), 8, "@ + f@", "f!", "dup f@ f+ f!"},
    {FIELD("dfvalue"), 8, "@ + f@", "f!", "dup f@ f+ f!"},
    {FIELD("sfvalue"), 4, "@ + sf@", "sf!", "dup sf@ f+ sf!"},
    {FIELD("$value"), 8, "@ + $@", "$!", "$+!"},
    {FIELD("value[]"), 8, "@ + $[] @", "$[] !", "$[] +!"},
    {FIELD("$value[]"), 8, "@ + $[]@", "$[]!", "$[]+!"},
    {FIELD("defer"), 8, "@ + perform", "!", "+!"},
};
#undef FIELD

// ( offset1 "name" -- offset2 )
void DefineValueField(Vm& vm, const ValueField& field) {
  const UCell offset =
      Aligned(vm.Pop(), std::min<UCell>(field.size, kCellSize));
  const WordId code = vm.late().BuiltIn(field.code_name);
  const WordId to_class = vm.late().BuiltIn(field.class_name);
  const WordId word = DefineWithBody(vm, Op::kLiteral);
  vm.memory().Comma<UCell>(offset);
  SetDoes(vm, word, code);
  vm.dictionary()[word].to_class = to_class;
  vm.PushUnsigned(offset + field.size);
}

// ( xt access -- )
void AccessValueField(Vm& vm, const ValueField& field) {
  const std::array<std::string_view, kAccesses> phrases = {
      field.store, field.add, "@", field.store, ""};
  const Access access = PopAccess(vm);
  PushOrCompile(vm, vm.memory().Fetch(vm.dictionary()[vm.PopWord()].body));
  vm.late().Perform("+");
  vm.late().Perform(phrases[Index(access)]);
}

// ( "name" -- colon-sys )
void BeginDeferred(Vm& vm) {
  const WordId deferred = vm.ParseWord();
  BeginNameless(vm, [&vm, deferred](WordId word) {
    vm.PushWord(word);
    AccessWord(vm, deferred, Access::kIs);
  });
}

// ( "name" -- ) Compiles the setting of a deferred word to what it is now.
void Preserve(Vm& vm) {
  const WordId deferred = vm.ParseWord();
  vm.PushWord(deferred);
  vm.dictionary()[vm.late().BuiltIn("defer@")].function(vm);
  vm.compiler().Literal(vm.Pop());
  AccessWord(vm, deferred, Access::kIs);
}

}  // namespace

// A copy, since defining a late word may move the compiler's locals.
// NOLINTNEXTLINE(performance-unnecessary-value-param)
void AccessLocal(Vm& vm, Local local, Access access) {
  Compiler& compiler = vm.compiler();
  if (access == Access::kAddress && local.kind != LocalKind::kAddress) {
    vm.Fail(kUnsupported, "only a local declared with W^ has an address");
  }
  if (access != Access::kTo && access != Access::kIs)
    compiler.FetchLocal(local);
  if (access == Access::kActionOf || access == Access::kAddress) return;
  if (access == Access::kAdd) {
    vm.late().Compile(local.kind == LocalKind::kDouble  ? "d+"
                      : local.kind == LocalKind::kFloat ? "f+"
                                                        : "+");
  }
  compiler.StoreLocal(local, NameOfStore(access));
}

// As in gforth, TO and IS each take values and deferred words.
void AccessWord(Vm& vm, WordId id, Access access) {
  Dictionary& dictionary = vm.dictionary();
  const std::string& name = dictionary[id].name;
  id = dictionary[id].meaning;
  if (const WordId to_class = dictionary[id].to_class; to_class != kNoWord) {
    vm.PushWord(id);
    vm.Push(Index(access));
    return dictionary[to_class].function(vm);
  }
  const auto [op, body] = dictionary.ActionOf(id);
  const bool cell = op == Op::kFetchAt || op == Op::kDefer;
  if (dictionary[id].constant ||
      (!cell && op != Op::kTwoFetchAt && op != Op::kFFetchAt) ||
      (access == Access::kActionOf && op != Op::kDefer) ||
      (access == Access::kAdd && op == Op::kDefer)) {
    vm.Fail(kInvalidName, name);
  }
  if (access == Access::kAddress) return PushOrCompile(vm, Signed(body));
  if (access == Access::kActionOf) {
    return OnBody(vm, Runtime::kActionOf, Op::kFetchAt, body);
  }
  if (access == Access::kAdd) {
    ExecuteOrCompile(vm, id);
    vm.late().Perform(cell ? "+" : op == Op::kTwoFetchAt ? "d+" : "f+");
  }
  OnBody(vm, NameOfStore(access),
         cell                    ? Op::kStoreAt
         : op == Op::kTwoFetchAt ? Op::kTwoStoreAt
                                 : Op::kFStoreAt,
         body);
}

void ParseAndAccess(Vm& vm, Access access) {
  const std::string_view name = vm.input().ParseRequiredName();
  const Local* local = vm.compiler().FindLocal(name);
  if (local != nullptr &&
      (access != Access::kActionOf || local->kind == LocalKind::kToken)) {
    return AccessLocal(vm, *local, access);
  }
  WordId word = vm.Find(name);
  if (word == kNoWord) word = FindQualified(vm, name);
  if (word == kNoWord) vm.Fail(kUndefinedWord, name);
  AccessWord(vm, word, access);
}

void DeclareValues(LateWords& words) {
  words.Immediate("+to", [](Vm& vm) { ParseAndAccess(vm, Access::kAdd); });
  words.Immediate("addr", [](Vm& vm) { ParseAndAccess(vm, Access::kAddress); });
  words.Add("(access)", [](Vm& vm) {
    const Access access = PopAccess(vm);
    AccessWord(vm, vm.PopWord(), access);
  });
  words.Add(">addr", [](Vm& vm) {
    const WordId word = vm.PopWord();
    const absl::Cleanup restore = [&, was = vm.compiler().compiling()] {
      vm.compiler().set_compiling(was);
    };
    vm.compiler().set_compiling(false);
    AccessWord(vm, word, Access::kAddress);
  });
  words.Immediate("addressable:", [](Vm&) {});
  words.Add(":is", BeginDeferred);
  words.Compiling("preserve", Preserve);
  words.Define({
      {"wrap-xt",
       "{ new deferred xt } deferred defer@ { old } new deferred defer! "
       "xt catch old deferred defer! throw"},
  });

  words.Add("to-table:", DefineToTable);
  words.Add("to-class:", DefineToClass);
  words.Add("n/a", [](Vm&) { throw Throw{kUnsupported}; });
  words.Add("set-to", [](Vm& vm) {
    const WordId to_class = vm.PopWord();
    if (!vm.dictionary()[to_class].function ||
        vm.dictionary()[to_class].built_in) {
      vm.Fail(kArgumentTypeMismatch, "SET-TO needs a word from TO-CLASS:");
    }
    vm.dictionary()[LatestWord(vm)].to_class = to_class;
  });
  words.Aliases({{"[noop]", "noop"}});

  for (const ValueField& field : kValueFields) {
    words.Add(field.definer, [&field](Vm& vm) { DefineValueField(vm, field); });
    words.Add(field.class_name,
              [&field](Vm& vm) { AccessValueField(vm, field); });
    words.Define({{field.code_name, field.code}});
  }
}

}  // namespace forthsight::vm
