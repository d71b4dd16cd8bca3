#include <string>

#include "cli/commands.h"
#include "cli/print.h"
#include "proto/output_file.h"
#include "trace/reader.h"
#include "trace/text.h"

namespace forthsight::cli {
namespace {

struct DumpFlags {
  std::string trace;
  bool allow_incomplete = false;
};

absl::Status Dump(const DumpFlags& flags) {
  const absl::StatusOr<trace::Trace> trace = trace::Trace::Open(flags.trace);
  if (!trace.ok()) return trace.status();
  auto output = proto::OutputFile::Create("-");
  if (!output.ok()) return output.status();
  absl::Status status = trace::DumpText(
      *trace, [&](std::string_view text) { return output->Write(text); });
  if (!status.ok() || trace->complete()) return status;
  if (!flags.allow_incomplete) {
    return absl::FailedPreconditionError(
        trace->DescribeIncomplete() +
        " and were printed; --allow-incomplete makes this a warning");
  }
  Warn(trace->DescribeIncomplete());
  return absl::OkStatus();
}

}  // namespace

void AddDump(Command& root) {
  Command command = root.Subcommand("dump", "Print a trace, one word to a line",
                                    "forthsight dump app.fstrace | head");
  auto& flags = command.Keep<DumpFlags>();
  command.Add("TRACE", flags.trace, "The trace").Required();
  command.AddSwitch("--allow-incomplete", flags.allow_incomplete,
                    "Succeed, with a warning, on a trace that was cut short");
  command.OnRun([&] { return Dump(flags); });
}

}  // namespace forthsight::cli
