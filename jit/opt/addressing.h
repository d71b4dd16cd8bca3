// Moves the offset and the scale of an address into its load or store, as far
// as the processor can take them.

#ifndef FORTHSIGHT_JIT_OPT_ADDRESSING_H_
#define FORTHSIGHT_JIT_OPT_ADDRESSING_H_

#include "jit/opt/passes.h"

namespace forthsight::jit {

void FoldAddresses(Function& function, const Setting& setting);

}  // namespace forthsight::jit

#endif  // FORTHSIGHT_JIT_OPT_ADDRESSING_H_
