#include "vm/fault_report.h"

#include "absl/strings/str_cat.h"
#include "vm/vm.h"

namespace forthsight::vm {

std::string ReportFault(Vm& vm) {
  const Fault& fault = vm.fault();
  std::string report;
  if (!fault.places.empty()) {
    absl::StrAppend(&report, fault.places[0].path, ":", fault.places[0].line,
                    ": ");
  }
  absl::StrAppend(&report, "error ", fault.code, " ", fault.detail, "\n");
  return report;
}

}  // namespace forthsight::vm
