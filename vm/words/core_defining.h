// Defining words with a data field, for the word sets that have their own
// kinds.

#ifndef FORTHSIGHT_VM_WORDS_CORE_DEFINING_H_
#define FORTHSIGHT_VM_WORDS_CORE_DEFINING_H_

#include "vm/engine/cell.h"
#include "vm/engine/ops.h"

namespace forthsight::vm {

class Vm;

// Defines the next name as `op` on its data field, which is at the aligned
// HERE. The caller allots the field. With Op::kLiteral this is CREATE; with
// kFetchAt, kTwoFetchAt or kFFetchAt it is a value that TO can change.
WordId DefineWithBody(Vm& vm, Op op);

}  // namespace forthsight::vm

#endif  // FORTHSIGHT_VM_WORDS_CORE_DEFINING_H_
