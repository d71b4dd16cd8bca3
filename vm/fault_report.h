// An uncaught THROW, told as a compiler tells an error.

#ifndef FORTHSIGHT_VM_FAULT_REPORT_H_
#define FORTHSIGHT_VM_FAULT_REPORT_H_

#include <string>

namespace forthsight::vm {

class Vm;

// Describes Vm::fault(), in whole lines.
std::string ReportFault(Vm& vm);

}  // namespace forthsight::vm

#endif  // FORTHSIGHT_VM_FAULT_REPORT_H_
