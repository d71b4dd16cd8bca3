#include "report/export.h"

#include <iostream>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "cli/analysis.h"
#include "cli/commands.h"
#include "cli/traces.h"
#include "proto/output_file.h"

namespace forthsight::cli {
namespace {

// As many as Graphviz lays out legibly, and as a spreadsheet opens quickly.
constexpr int kDotWords = 50;
constexpr int kCsvWords = 1000;

struct ExportFlags {
  std::string format;
  std::string output;
  std::string trace;
  CostFlag cost;
  int top = 0;
  report::Window window;
  bool allow_incomplete = false;
};

absl::Status RefuseIdleFlags(const Command& command,
                             const std::string& format) {
  const std::pair<const char*, bool> uses[] = {
      {"--cost", format != "csv" && format != "perfetto"},
      {"--top", format == "csv" || format == "dot"},
      {"--from", format == "perfetto"},
      {"--max-calls", format == "perfetto"}};
  for (const auto& [flag, used] : uses) {
    if (used || !command.Given(flag)) continue;
    return absl::InvalidArgumentError(
        absl::StrCat(flag, " does not apply to --format ", format));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::string> Convert(const trace::Trace& trace,
                                    const ExportFlags& flags) {
  if (flags.format == "perfetto") {
    ProgressBar bar("Reading");
    return report::ExportPerfetto(trace, flags.window,
                                  [&](double share) { bar.Advance(share); });
  }
  const auto analysis = AnalyzeWithProgress(trace, flags.cost);
  if (!analysis.ok()) return analysis.status();
  if (flags.format == "pprof") return report::ExportPprof(*analysis);
  if (flags.format == "dot") {
    return report::ExportDot(*analysis, flags.top > 0 ? flags.top : kDotWords);
  }
  if (flags.format == "csv") {
    return report::ExportCsv(*analysis, flags.top > 0 ? flags.top : kCsvWords);
  }
  // The file itself has no place to say so.
  if (analysis->unit == report::Unit::kTime) {
    std::cerr << "forthsight: the numbers are nanoseconds of sampled time\n";
  }
  return report::ExportFolded(*analysis);
}

absl::Status Export(const ExportFlags& flags) {
  auto output = proto::OutputFile::Create(flags.output, {flags.trace});
  if (!output.ok()) return output.status();
  const auto trace = OpenAndWarn(flags.trace, flags.allow_incomplete);
  if (!trace.ok()) return trace.status();
  const absl::StatusOr<std::string> bytes = Convert(*trace, flags);
  return bytes.ok() ? CommitAndSay(*output, *bytes) : bytes.status();
}

}  // namespace

void AddExport(Command& root) {
  Command command = root.Subcommand(
      "export", "Write a trace in another tool's format",
      "forthsight export --format pprof -o app.pb.gz app.fstrace");
  auto& flags = command.Keep<ExportFlags>();
  command.Add("TRACE", flags.trace, "The trace").Required();
  command
      .AddChoice(
          "--format", flags.format,
          {"pprof", "folded", "dot", "csv", "perfetto"},
          "For pprof, flame graph tools, Graphviz, a spreadsheet or Perfetto")
      .Required();
  command
      .Add("-o, --output FILE", flags.output,
           "The file to write, or - for standard output")
      .Required();
  flags.cost.AddTo(command);
  command.AddNumber("--top N", flags.top, {1, 16000},
                    absl::StrCat("The most words for dot [", kDotWords,
                                 "] and csv [", kCsvWords, "]"));
  command
      .AddNumber("--from N", flags.window.first_event, {},
                 "For perfetto: the event at which the window begins")
      .ShowDefault();
  command
      .AddNumber("--max-calls N", flags.window.max_calls, {1, 10'000'000},
                 "For perfetto: the calls that begin in the window")
      .ShowDefault();
  AddAllowIncomplete(command, flags.allow_incomplete);
  command.OnRun([command, &flags] {
    const absl::Status usage = RefuseIdleFlags(command, flags.format);
    return usage.ok() ? Export(flags) : usage;
  });
}

}  // namespace forthsight::cli
