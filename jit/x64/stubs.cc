#include "jit/x64/stubs.h"

#include <cstddef>

namespace forthsight::jit {
namespace {

using asmjit::Label;
// NOLINTNEXTLINE(google-build-using-namespace): the registers' names.
using namespace asmjit::x86;

constexpr Gp kKeptForHost[] = {rbx, rbp, r12, r13, r14, r15};

class StubWriter {
 public:
  StubWriter(Assembler& a, const Helpers& helpers, HostStack& host_stack)
      : a_(a),
        helpers_(helpers),
        host_stack_(host_stack),
        hand_back_(a.newLabel()) {}

  Label Enter() {
    const Label start = Begin();
    const Label done = a_.newLabel();
    for (const Gp& kept : kKeptForHost) a_.push(kept);
    a_.mov(rdx, &host_stack_.entered_at);
    a_.push(qword_ptr(rdx));
    a_.mov(qword_ptr(rdx), rsp);
    a_.mov(kMachine, rdi);
    LoadRegisters();
    a_.mov(rax, rsi);
    a_.call(qword_ptr(rax));
    StoreRegisters();
    a_.mov(eax, 1);
    a_.jmp(done);

    a_.bind(hand_back_);
    a_.xor_(eax, eax);
    a_.bind(done);
    a_.mov(rdx, &host_stack_.entered_at);
    a_.mov(rsp, qword_ptr(rdx));
    a_.pop(qword_ptr(rdx));
    for (size_t i = std::size(kKeptForHost); i-- > 0;) a_.pop(kKeptForHost[i]);
    a_.ret();
    return start;
  }

  Label Exit() {
    const Label start = Begin();
    constexpr int kIntegerRegisters = kProcessor.integer_registers;
    constexpr int kFloatRegisters = kProcessor.float_registers;
    a_.sub(rsp, 8 * (kIntegerRegisters + kFloatRegisters));
    for (int i = 0; i < kIntegerRegisters; ++i) {
      a_.mov(qword_ptr(rsp, 8 * i), kIntegerHomes[i]);
    }
    for (int i = 0; i < kFloatRegisters; ++i) {
      a_.movsd(qword_ptr(rsp, 8 * (kIntegerRegisters + i)), xmm(i));
    }
    StoreDepths();
    a_.mov(rdx, rsp);
    CallHelper(helpers_.exit);
    a_.jmp(hand_back_);
    return start;
  }

  // Passes rax to the helper, and goes where that says.
  template <typename Function>
  Label Ask(Function helper, bool always_returns = false) {
    const Label start = Begin();
    StoreRegisters();
    CallHelper(helper);
    a_.test(rax, rax);
    a_.jz(hand_back_);
    LoadRegisters();
    always_returns ? a_.ret() : a_.jmp(qword_ptr(rax));
    return start;
  }

  Label JustReturn() {
    const Label start = Begin();
    a_.ret();
    return start;
  }

  // A full stack is left to `call_indirect`. The caller has kept the word's
  // number in rdx.
  Label PushThenNext(const Label& call_indirect) {
    const Label start = Begin();
    const Label full = a_.newLabel();
    a_.cmp(kDataDepth, MachineField(offsetof(vm::Machine, stack_cells)));
    a_.jge(full);
    a_.mov(StackCell(vm::kDataStack, kDataDepth, -1), kTopOfStack);
    a_.inc(kDataDepth);
    a_.mov(kTopOfStack, qword_ptr(rax, offsetof(Gate, operand)));
    a_.mov(rax, qword_ptr(rax, offsetof(Gate, next)));
    a_.jmp(qword_ptr(rax));
    a_.bind(full);
    a_.lea(rax, ptr(rdx, vm::kExecutionTokenBase));
    a_.jmp(call_indirect);
    return start;
  }

 private:
  Label Begin() {
    const Label start = a_.newLabel();
    a_.align(asmjit::AlignMode::kCode, 16);
    a_.bind(start);
    return start;
  }

  void LoadRegisters() {
    a_.mov(kDataDepth, DepthField(vm::kDataStack));
    a_.mov(kReturnDepth, DepthField(vm::kReturnStack));
    a_.mov(kTopOfStack, StackCell(vm::kDataStack, kDataDepth, -1));
  }
  void StoreDepths() {
    a_.mov(DepthField(vm::kDataStack), kDataDepth);
    a_.mov(DepthField(vm::kReturnStack), kReturnDepth);
  }
  void StoreRegisters() {
    StoreDepths();
    a_.mov(StackCell(vm::kDataStack, kDataDepth, -1), kTopOfStack);
  }

  template <typename Function>
  void CallHelper(Function helper) {
    a_.mov(rdi, helpers_.runtime);
    a_.mov(rsi, rax);
    a_.mov(rax, reinterpret_cast<uintptr_t>(helper));
    a_.mov(rbp, rsp);
    a_.and_(rsp, -16);
    a_.call(rax);
    a_.mov(rsp, rbp);
  }

  Assembler& a_;
  const Helpers& helpers_;
  HostStack& host_stack_;
  const Label hand_back_;
};

}  // namespace

Stubs WriteStubs(Assembler& assembler, const char* base, const Helpers& helpers,
                 HostStack& host_stack) {
  StubWriter writer(assembler, helpers, host_stack);
  Stubs stubs{};
  const auto add = [&](std::string_view name, const Label& label) {
    const char* start = base + assembler.code()->labelOffset(label);
    stubs.all.push_back({name, {start, base + assembler.offset()}});
    return start;
  };
  stubs.enter = reinterpret_cast<decltype(Stubs::enter)>(
      const_cast<char*>(add("enter", writer.Enter())));
  stubs.exit = add("exit", writer.Exit());
  stubs.slow_step =
      add("slow step", writer.Ask(helpers.slow_step, /*always_returns=*/true));
  const Label call_indirect = writer.Ask(helpers.call_indirect);
  stubs.call_indirect = add("indirect call", call_indirect);
  stubs.compile = add("compile", writer.Ask(helpers.compile));
  stubs.just_return = {add("return", writer.JustReturn())};
  stubs.push_then_next = add("does>", writer.PushThenNext(call_indirect));
  return stubs;
}

}  // namespace forthsight::jit
