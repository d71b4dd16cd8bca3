// The last pass: write a function as x86-64 code.

#ifndef FORTHSIGHT_JIT_X64_EMIT_H_
#define FORTHSIGHT_JIT_X64_EMIT_H_

#include "jit/runtime/back_end.h"
#include "jit/x64/abi.h"

namespace forthsight::jit {

// Gives all but the bytes.
MachineCode EmitFunction(x86::Assembler& assembler, const Function& function,
                         const Allocation& allocation, const Linkage& linkage);

}  // namespace forthsight::jit

#endif  // FORTHSIGHT_JIT_X64_EMIT_H_
