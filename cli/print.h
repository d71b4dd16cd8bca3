// Writes a command's result to standard output, and fails if it cannot.

#ifndef FORTHSIGHT_CLI_PRINT_H_
#define FORTHSIGHT_CLI_PRINT_H_

#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "proto/output_file.h"

namespace forthsight::cli {

inline absl::Status Print(std::string_view text) {
  absl::StatusOr<proto::OutputFile> output = proto::OutputFile::Create("-");
  return output.ok() ? output->Commit(text) : output.status();
}

}  // namespace forthsight::cli

#endif  // FORTHSIGHT_CLI_PRINT_H_
