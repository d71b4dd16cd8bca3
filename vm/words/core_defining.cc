// Core and Core Ext: words with a data field, DOES>, TO, deferred words,
// MARKER.

#include "vm/words/core_defining.h"

#include "vm/vm.h"
#include "vm/words/word_sets.h"

namespace forthsight::vm {
namespace {

Address BodyOf(Vm& vm, WordId word, Op op) {
  const Action action = vm.dictionary().ActionOf(word);
  if (action.op != op) vm.Fail(kInvalidName, vm.dictionary()[word].name);
  return action.operand;
}

// Does `op` on a data field: now, or when the definition runs.
void Access(Vm& vm, Runtime name, Op op, Address body) {
  if (vm.compiler().compiling()) return vm.compiler().Emit(name, op, body);
  const Memory& memory = vm.memory();
  if (op == Op::kFetchAt) return vm.Push(memory.Fetch(body));
  if (op == Op::kFStoreAt) return memory.Store<double>(body, vm.PopFloat());
  memory.Store(body, vm.Pop());
  if (op == Op::kTwoStoreAt) memory.Store(body + kCellSize, vm.Pop());
}

// ( i*x "name" -- ) As in gforth, TO and IS each take values and deferred
// words.
void To(Vm& vm, Runtime name) {
  const std::string_view text = vm.input().ParseRequiredName();
  if (const Local* local = vm.compiler().FindLocal(text)) {
    return vm.compiler().StoreLocal(*local, name);
  }
  const WordId found = vm.Find(text);
  if (found == kNoWord) vm.Fail(kUndefinedWord, text);
  const Action action =
      vm.dictionary().ActionOf(vm.dictionary()[found].meaning);
  switch (action.op) {
    case Op::kFetchAt:
    case Op::kDefer:
      return Access(vm, name, Op::kStoreAt, action.operand);
    case Op::kTwoFetchAt:
      return Access(vm, name, Op::kTwoStoreAt, action.operand);
    case Op::kFFetchAt:
      return Access(vm, name, Op::kFStoreAt, action.operand);
    default:
      vm.Fail(kInvalidName, text);
  }
}

// The run time of DOES>, whose code begins after the EXIT that follows.
void SetDoes(Vm& vm) {
  Dictionary& dictionary = vm.dictionary();
  const WordId word = dictionary.latest();
  if (word == kNoWord || dictionary[word].body == 0) throw Throw{kNotCreated};
  const SiteId code = vm.machine().site + 2;
  dictionary.SetAction(word,
                       {Op::kDoes, Pack(dictionary[word].body, Index(code))});
}

// ( xt -- addr )
void ToBody(Vm& vm) {
  const Word& word = vm.dictionary()[vm.PopWord()];
  if (word.body == 0) vm.Fail(kNotCreated, word.name);
  vm.PushUnsigned(word.body);
}

// ( "name" -- )
void Marker(Vm& vm) {
  Dictionary& dictionary = vm.dictionary();
  const WordId marker{dictionary.size()};
  // Only the word just before can be the latest again: see ActionMayChange.
  const WordId latest = Index(dictionary.latest()) + 1 == Index(marker)
                            ? dictionary.latest()
                            : kNoWord;
  vm.Define({Op::kHost},
            [marker, latest, here = vm.memory().here(),
             order = dictionary.order(), current = dictionary.current(),
             included = vm.files().included().size()](Vm& vm) {
              vm.dictionary().Forget(marker);
              vm.dictionary().set_latest(latest);
              vm.dictionary().SetOrder(order);
              vm.dictionary().set_current(current);
              vm.memory().Allot(Signed(here - vm.memory().here()));
              vm.files().KeepIncluded(included);
            });
  dictionary[marker].marker = true;
}

}  // namespace

WordId DefineWithBody(Vm& vm, Op op) {
  vm.memory().Align();
  return vm.Define({op, vm.memory().here()});
}

void AddCoreDefining(WordSet& words) {
  words.Add("create", [](Vm& vm) { DefineWithBody(vm, Op::kLiteral); });
  words.Add("variable", [](Vm& vm) {
    DefineWithBody(vm, Op::kLiteral);
    vm.memory().Comma(0);
  });
  words.Add("buffer:", [](Vm& vm) {
    const Cell bytes = vm.Pop();
    if (bytes < 0) throw Throw{kDictionaryOverflow};
    DefineWithBody(vm, Op::kLiteral);
    vm.memory().Allot(bytes);
  });
  words.Add("constant", [](Vm& vm) {
    const Cell value = vm.Pop();
    vm.memory().Align();
    vm.Define({Op::kLiteral, static_cast<UCell>(value)});
    vm.memory().Comma(value);
  });
  words.Add("value", [](Vm& vm) {
    const Cell value = vm.Pop();
    DefineWithBody(vm, Op::kFetchAt);
    vm.memory().Comma(value);
  });
  words.Immediate("to", [](Vm& vm) { To(vm, Runtime::kTo); });
  words.Add(">body", ToBody);
  words.Compiling("does>", [](Vm& vm) { vm.compiler().Does(); });
  words.Implement(Runtime::kDoes, SetDoes);
  words.Add("marker", Marker);

  const WordId unset = words.Add("(unset-defer)", [](Vm& vm) {
    vm.Fail(kUnsupported, "a deferred word was run before IS set it");
  });
  words.Add("defer", [unset](Vm& vm) {
    DefineWithBody(vm, Op::kDefer);
    vm.memory().Comma(ExecutionToken(unset));
  });
  words.Immediate("is", [](Vm& vm) { To(vm, Runtime::kIs); });
  words.Immediate("action-of", [](Vm& vm) {
    const WordId word = vm.dictionary()[vm.ParseWord()].meaning;
    Access(vm, Runtime::kActionOf, Op::kFetchAt, BodyOf(vm, word, Op::kDefer));
  });
  words.Add("defer@", [](Vm& vm) {
    vm.Push(vm.memory().Fetch(BodyOf(vm, vm.PopWord(), Op::kDefer)));
  });
  words.Add("defer!", [](Vm& vm) {
    const Address body = BodyOf(vm, vm.PopWord(), Op::kDefer);
    vm.memory().Store(body, vm.Pop());
  });
}

}  // namespace forthsight::vm
