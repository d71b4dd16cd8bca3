// Does both sides of a branch and picks the result, where the branch often goes
// either way and its sides are cheap and cannot fail.

#ifndef FORTHSIGHT_JIT_OPT_SELECTS_H_
#define FORTHSIGHT_JIT_OPT_SELECTS_H_

#include "jit/opt/passes.h"

namespace forthsight::jit {

// It must follow RemoveUnusedValues.
void MakeSelects(Function& function, const Setting& setting);

}  // namespace forthsight::jit

#endif  // FORTHSIGHT_JIT_OPT_SELECTS_H_
