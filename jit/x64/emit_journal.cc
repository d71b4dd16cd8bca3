#include "jit/x64/emit_journal.h"

#include <cstddef>

#include "vm/engine/journal.h"

namespace forthsight::jit {

void EmitTally(x86::Assembler& assembler, int events, int decisions) {
  assembler.sub(kCursors, int64_t{events} * (1 << kDecisionBits) - decisions);
}

void EmitDecisions(x86::Assembler& assembler, const Value& write) {
  assembler.movzx(x86::eax, kCursors.r16());
  const auto offset =
      static_cast<int32_t>(vm::Machine::kDecisionsOffset + write.decisions);
  if (write.number == 0x0101'0100) {
    assembler.mov(x86::byte_ptr(kMachine, x86::rax, 0, offset), 0);
  } else {
    assembler.mov(x86::dword_ptr(kMachine, x86::rax, 0, offset), write.number);
  }
}

void EmitNote(x86::Assembler& assembler, Operands& operands,
              const Function& function, const Value& note) {
  const x86::Mem cursor = MachineField(offsetof(vm::Machine, cursors.notes));
  int32_t count = 0;
  const auto append = [&](const asmjit::Operand& what) {
    const auto offset =
        static_cast<int32_t>(vm::Machine::kNotesOffset) + 4 * count++;
    assembler.emit(x86::Inst::kIdMov,
                   x86::dword_ptr(kMachine, x86::rax, 2, offset), what);
  };
  assembler.mov(x86::rax, cursor);
  if (note.op == Opcode::kNoteStray) {
    append(asmjit::Imm(
        static_cast<int32_t>(vm::Journal::kStrayNote | note.number)));
    append(operands.InRegister(note.a, x86::rdx).r32());
    assembler.mov(x86::rdx, kCursors);
    assembler.sar(x86::rdx, kDecisionBits);
    append(x86::edx);
  } else if (function.IsConstant(note.a)) {
    append(asmjit::Imm(
        static_cast<int32_t>(static_cast<vm::UCell>(function[note.a].number) -
                             vm::kExecutionTokenBase)));
  } else {
    assembler.lea(x86::edx, x86::ptr(operands.InRegister(note.a, x86::rdx),
                                     -vm::kExecutionTokenBase));
    append(x86::edx);
  }
  assembler.add(x86::rax, count);
  assembler.mov(cursor, x86::rax);
  if (note.op == Opcode::kNoteTarget && note.number == 1)
    EmitTally(assembler, 1, 0);
}

void EmitEventForTimer(x86::Assembler& assembler, int events) {
  assembler.mov(x86::rax, kCursors);
  assembler.sar(x86::rax, kDecisionBits);
  assembler.sub(x86::rax, events);
  assembler.mov(MachineField(offsetof(vm::Machine, cursors.granted)), x86::rax);
}

}  // namespace forthsight::jit
