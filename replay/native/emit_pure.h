// The machine code for pure values, and for the tests that branches make.

#ifndef FORTHSIGHT_REPLAY_NATIVE_EMIT_PURE_H_
#define FORTHSIGHT_REPLAY_NATIVE_EMIT_PURE_H_

#include "replay/native/operands.h"

namespace forthsight::native {

void EmitPure(x86::Assembler& assembler, Operands& operands,
              const Function& function, ValueId id);

// Sets the flags by the value's condition, and gives the code for "it holds".
x86::CondCode EmitTest(x86::Assembler& assembler, Operands& operands,
                       const Value& value);

}  // namespace forthsight::native

#endif  // FORTHSIGHT_REPLAY_NATIVE_EMIT_PURE_H_
