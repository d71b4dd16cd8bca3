// Numbers as text, in the current BASE.

#ifndef FORTHSIGHT_VM_WORDS_NUMBER_OUTPUT_H_
#define FORTHSIGHT_VM_WORDS_NUMBER_OUTPUT_H_

#include <string>

#include "vm/engine/cell.h"

namespace forthsight::vm {

class Vm;

// Throws if BASE is below 2.
std::string FormatNumber(Vm& vm, DoubleCell number);

}  // namespace forthsight::vm

#endif  // FORTHSIGHT_VM_WORDS_NUMBER_OUTPUT_H_
