// Names for the sites, tokens and addresses in a printed function.

#ifndef FORTHSIGHT_JIT_FRONTEND_NAMES_H_
#define FORTHSIGHT_JIT_FRONTEND_NAMES_H_

#include "jit/ir/printer.h"

namespace forthsight::vm {
class Vm;
}

namespace forthsight::jit {

// A site is `word+3`, its return token `^word+3`, an execution token `'word`
// and a data field `&word`.
Names NamesIn(vm::Vm& vm);

}  // namespace forthsight::jit

#endif  // FORTHSIGHT_JIT_FRONTEND_NAMES_H_
