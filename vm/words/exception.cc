// Exception, and gforth's TRY and assertions. THROW is in primitives.inc, and
// ABORT" in core_strings.cc.

#include <string>

#include "vm/throw_messages.h"
#include "vm/vm.h"
#include "vm/words/word_sets.h"

namespace forthsight::vm {
namespace {

// TRY is made of CATCH and of returns, so that traces and machine code need
// nothing new for it. `try A iferror B then endtry` is compiled as
//
//   (try) ahead  if A else B then (endtry)  then
//
// (try) catches an EXIT that goes to the IF, with a flag: true at first, and
// false after each THROW. (endtry) defers to EXIT, and so goes back to (try).
// That leaves the locals alone, as the region shares them with the rest of its
// definition.
void RunRegion(Vm& vm) {
  // A region that cannot start would be tried again for ever.
  if (vm.starters().size() == kMaxNesting) throw Throw{kReturnStackOverflow};
  const Cell region = ReturnToken(vm.machine().site + 2);
  const int64_t depth = vm.depth();
  vm.PushFlag(true);
  for (;;) {
    vm.PushReturn(ReturnToken(kFinishSite));
    vm.PushReturn(region);
    const Cell code =
        vm.Catch(ExecutionToken(Compiler::WordOf(Runtime::kExit)));
    if (code == 0) return;
    vm.PopReturn();
    vm.PopReturn();
    vm.machine().depth[kDataStack] = depth;
    vm.Push(code);
    vm.PushFlag(false);
  }
}

void AddTry(WordSet& words) {
  words.Implement(Runtime::kTry, RunRegion);
  // ( -- try-sys orig )
  words.Compiling("try", [](Vm& vm) {
    vm.compiler().Emit(Runtime::kTry, Op::kHost);
    vm.Push(vm.compiler().BranchForward(Runtime::kAhead, Op::kJump));
    vm.compiler().MarkBackward();  // The region can be reached after all.
    vm.Push(vm.compiler().BranchForward(Runtime::kIf, Op::kIf));
  });
  words.Alias("iferror", "else");
  words.Alias("restore", "then");

  words.vm().memory().Align();
  const Address exit = words.vm().memory().Comma(
      ExecutionToken(Compiler::WordOf(Runtime::kExit)));
  const WordId leave = words.Primitive("(endtry)", {Op::kDefer, exit});
  const auto end_region = [leave](Vm& vm) {
    vm.compiler().Compile(leave);
    vm.compiler().ResolveForward(vm.Pop());
  };
  words.Compiling("endtry", end_region);
  // ( try-sys orig1 -- orig2 ) It is `false else true then endtry if`.
  words.Compiling("endtry-iferror", [end_region](Vm& vm) {
    Compiler& compiler = vm.compiler();
    compiler.Literal(Flag(false));
    const Cell skip = compiler.BranchForward(Runtime::kElse, Op::kJump);
    compiler.ResolveForward(vm.Pop());
    compiler.Literal(Flag(true));
    compiler.ResolveForward(skip);
    end_region(vm);
    vm.Push(compiler.BranchForward(Runtime::kIf, Op::kIf));
  });
}

// ASSERTn( ... ) is compiled if n is at most ASSERT-LEVEL.
void AddAssertions(WordSet& words) {
  const Address level = words.Variable("assert-level", 1);
  const WordId comment = words.BuiltIn("(");
  for (const int n : {0, 1, 2, 3}) {
    words.Compiling("assert" + std::to_string(n) + "(", [=](Vm& vm) {
      if (n > vm.memory().Fetch(level)) vm.dictionary()[comment].function(vm);
    });
  }
  words.Alias("assert(", "assert1(");
  words.Compiling(")", [zero_equal = words.BuiltIn("0=")](Vm& vm) {
    vm.compiler().Compile(zero_equal);
    vm.compiler().EmitText(Runtime::kAbortQuote, Op::kAbortIf,
                           "assertion failed");
  });
}

}  // namespace

void AddException(WordSet& words) {
  words.Add("catch", [](Vm& vm) { vm.Push(vm.Catch(vm.Pop())); });
  words.Add("abort", [](Vm&) { throw Throw{kAbort}; });
  words.Add("exception", [](Vm& vm) {
    vm.Push(AddThrowMessage(vm.memory(), vm.PopText()));
  });
  words.Alias("nothrow", "noop");
  AddTry(words);
  AddAssertions(words);
}

}  // namespace forthsight::vm
