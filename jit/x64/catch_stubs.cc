#include "jit/x64/catch_stubs.h"

#include <cstddef>

#include "jit/x64/emit_journal.h"
#include "vm/engine/journal.h"

namespace forthsight::jit {
namespace {

x86::Mem Opener() {
  return MachineField(offsetof(vm::Machine, pending_catch.opener));
}

// As vm::Snapshot does.
void Keep(x86::Assembler& a, int stack, const x86::Gp& depth) {
  constexpr int kItems = vm::KeptState::kItems;
  const auto kept = [](size_t offset, int cell) {
    return MachineField(offsetof(vm::Machine, pending_catch.kept) + offset +
                        cell * sizeof(vm::Cell));
  };
  a.mov(kept(offsetof(vm::KeptState, depths), stack), depth);
  if (stack >= vm::kEffectStacks) return;
  const asmjit::Label done = a.newLabel();
  for (int item = 0; item < kItems; ++item) {
    if (item == 0 || item == kItems / 2) {
      a.cmp(depth, item);
      a.jle(done);
    }
    a.mov(x86::rdx, StackCell(stack, depth, -1 - item));
    a.mov(kept(offsetof(vm::KeptState, tops), (stack + 1) * kItems - 1 - item),
          x86::rdx);
  }
  a.bind(done);
}

}  // namespace

void WriteCatch(x86::Assembler& assembler, const asmjit::Label& slow_step,
                const WordGate* word_gates, bool records) {
  x86::Assembler& a = assembler;
  const x86::Gp word = x86::rcx;
  const x86::Gp gate = x86::rsi;
  const x86::Gp scratch = x86::rdi;
  a.cmp(Opener(), 0);
  a.jne(slow_step);
  a.cmp(MachineField(offsetof(vm::Machine, open_catches)), vm::kMaxCatches);
  a.jae(slow_step);
  a.test(kDataDepth, kDataDepth);
  a.jle(slow_step);
  a.cmp(kReturnDepth, MachineField(offsetof(vm::Machine, return_check)));
  a.jge(slow_step);
  a.lea(word, x86::ptr(kTopOfStack, -vm::kExecutionTokenBase));
  a.cmp(word, vm::kMaxWords);
  a.jae(slow_step);
  static_assert(sizeof(vm::Action) == 16 && sizeof(WordGate) == 16 &&
                sizeof(vm::Op) == 1);
  a.lea(scratch, x86::ptr(word, word));
  a.cmp(x86::byte_ptr(kMachine, scratch, 3,
                      vm::Machine::kActionsOffset + offsetof(vm::Action, op)),
        static_cast<int>(vm::Op::kCall));
  a.jne(slow_step);
  a.mov(gate, word_gates);
  a.mov(gate, x86::qword_ptr(gate, scratch, 3));
  a.test(gate, gate);
  a.jz(slow_step);
  if (records) {
    a.cmp(kCursors, 1 << kDecisionBits);
    a.jl(slow_step);
  }

  a.mov(Opener(), x86::rax);
  a.mov(MachineField(offsetof(vm::Machine, pending_catch.host_stack)),
        x86::rsp);
  if (records) {
    EmitEscape(a, vm::Journal::kStartNote, word);
    EmitTally(a, 1, 0);
  }
  a.dec(kDataDepth);
  Keep(a, vm::kDataStack, kDataDepth);
  Keep(a, vm::kReturnStack, kReturnDepth);
  for (const int stack : {int{vm::kFloatStack}, vm::Machine::kLocalsStack}) {
    a.mov(scratch, DepthField(stack));
    Keep(a, stack, scratch);
  }
  a.mov(scratch, MachineField(vm::Machine::kMemoryOffset + vm::kStateAddress));
  a.mov(MachineField(offsetof(vm::Machine, pending_catch.kept.state)), scratch);

  a.mov(kTopOfStack, StackCell(vm::kDataStack, kDataDepth, -1));
  a.mov(StackCell(vm::kReturnStack, kReturnDepth, 0),
        ReturnToken(vm::kFinishSite));
  a.inc(kReturnDepth);
  a.mov(kWordCalled, word);
  a.mov(x86::rax, gate);
  a.jmp(x86::qword_ptr(x86::rax));
}

void WriteEndCatch(x86::Assembler& assembler, const asmjit::Label& slow_step,
                   bool records) {
  x86::Assembler& a = assembler;
  a.cmp(Opener(), 0);
  a.je(slow_step);
  a.cmp(kDataDepth, MachineField(offsetof(vm::Machine, stack_cells)));
  a.jge(slow_step);
  a.mov(Opener(), 0);
  a.dec(kReturnDepth);
  a.mov(StackCell(vm::kDataStack, kDataDepth, -1), kTopOfStack);
  a.inc(kDataDepth);
  a.xor_(kTopOfStack.r32(), kTopOfStack.r32());
  if (records) EmitEscape(a, vm::Journal::kFinishNote, kTopOfStack);
  a.ret();
}

}  // namespace forthsight::jit
