// An uncaught THROW, told as a compiler tells an error.

#ifndef FORTHSIGHT_VM_FAULT_REPORT_H_
#define FORTHSIGHT_VM_FAULT_REPORT_H_

#include <cstdint>
#include <string>

#include "vm/fault.h"

namespace forthsight::vm {

class Vm;

// Describes Vm::fault(), in whole lines.
std::string ReportFault(Vm& vm);

// What Vm::fault() means, such as "division by zero".
std::string FaultMessage(Vm& vm);

// The column of the place's word, in characters from 1.
uint32_t ColumnOf(const Fault::Place& place);

}  // namespace forthsight::vm

#endif  // FORTHSIGHT_VM_FAULT_REPORT_H_
