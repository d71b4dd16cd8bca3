// The work of `forthsight report`, which `tune` does too.

#ifndef FORTHSIGHT_CLI_REPORT_H_
#define FORTHSIGHT_CLI_REPORT_H_

#include <string>

#include "absl/status/status.h"

namespace forthsight::cli {

// All are paths.
struct ReportFlags {
  std::string output;
  std::string trace;
  std::string profile;  // If empty, one is trained on the trace.
  bool allow_incomplete = false;
  std::string baseline;
};

// Says on standard error what it wrote.
absl::Status WriteReport(const ReportFlags& flags);

}  // namespace forthsight::cli

#endif  // FORTHSIGHT_CLI_REPORT_H_
