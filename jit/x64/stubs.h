// The machine code that all regions share. A gate's code is entered with the
// gate's address in rax. `exit` is jumped to with the exit's number there;
// `slow_step` is called with a SlowSite, and `call_indirect` with a token.
// `renew` keeps every register, and clears the zero flag if the code is to
// leave.

#ifndef FORTHSIGHT_JIT_X64_STUBS_H_
#define FORTHSIGHT_JIT_X64_STUBS_H_

#include "jit/runtime/back_end.h"
#include "jit/x64/abi.h"

namespace forthsight::jit {

// The assembler's code is going to be at `base`.
Stubs WriteStubs(x86::Assembler& assembler, const char* base,
                 const Helpers& helpers, const WordGate* word_gates,
                 bool records);

}  // namespace forthsight::jit

#endif  // FORTHSIGHT_JIT_X64_STUBS_H_
