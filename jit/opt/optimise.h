// The third pass: fold constants, fuse comparisons with their branches, reuse
// values and loads, drop checks that cannot fail, and sweep up what is unused.

#ifndef FORTHSIGHT_JIT_OPT_OPTIMISE_H_
#define FORTHSIGHT_JIT_OPT_OPTIMISE_H_

#include <cstdint>

#include "jit/ir/ir.h"

namespace forthsight::jit {

// Afterwards each Opcode::kCheckAddress is a guard or gone. `memory_span` is as
// in vm::Machine.
void Optimise(Function& function, uint64_t memory_span);

}  // namespace forthsight::jit

#endif  // FORTHSIGHT_JIT_OPT_OPTIMISE_H_
