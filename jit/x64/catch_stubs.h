// The usual CATCH, with no visit to C++. Compiled code keeps the innermost one
// as a vm::PendingCatch, which becomes the engine's own only if C++ is reached
// before it ends. Both stubs are called as Stubs::slow_step is, and go there
// with anything unusual.

#ifndef FORTHSIGHT_JIT_X64_CATCH_STUBS_H_
#define FORTHSIGHT_JIT_X64_CATCH_STUBS_H_

#include "jit/runtime/back_end.h"
#include "jit/x64/abi.h"

namespace forthsight::jit {

// Goes on into the word, which returns to the stub's caller.
void WriteCatch(x86::Assembler& assembler, const asmjit::Label& slow_step,
                const WordGate* word_gates, bool records);
void WriteEndCatch(x86::Assembler& assembler, const asmjit::Label& slow_step,
                   bool records);

}  // namespace forthsight::jit

#endif  // FORTHSIGHT_JIT_X64_CATCH_STUBS_H_
