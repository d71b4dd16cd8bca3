#include "report/export.h"

#include <iostream>
#include <string>

#include "cli/commands.h"
#include "cli/cost.h"
#include "proto/output_file.h"
#include "trainer/trace_events.h"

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

absl::StatusOr<std::string> Convert(const trace::Trace& trace,
                                    const ExportFlags& flags) {
  if (flags.format == "perfetto") {
    return report::ExportPerfetto(trace, flags.window);
  }
  const auto analysis = report::Analyze(trace, flags.cost.unit());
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
  const auto trace = trainer::OpenTrace(flags.trace, flags.allow_incomplete);
  if (!trace.ok()) return trace.status();
  if (!trace->complete()) {
    std::cerr << "forthsight: warning: " << trace->DescribeIncomplete() << "\n";
  }
  const absl::StatusOr<std::string> bytes = Convert(*trace, flags);
  return bytes.ok() ? output->Commit(*bytes) : bytes.status();
}

}  // namespace

void AddExport(Command& root) {
  Command command = root.Subcommand(
      "export", "Write a trace in another tool's format",
      "forthsight export --format pprof -o app.pb.gz app.fstrace");
  auto& flags = command.Keep<ExportFlags>();
  command.Add("TRACE", flags.trace, "The trace").ValueName("").Required();
  command.Add("--format", flags.format, "The format")
      .OneOf({"pprof", "folded", "dot", "csv", "perfetto"})
      .Required();
  command.Add("-o,--output", flags.output, "The file to write, or -")
      .ValueName("FILE")
      .Required();
  flags.cost.AddTo(command);
  command.Add("--top", flags.top, "The most words: 50 for dot, 1000 for csv")
      .Between(1, 16000)
      .ValueName("N");
  command
      .Add("--from", flags.window.first_event,
           "For perfetto: the event at which the window begins")
      .ValueName("N")
      .ShowDefault();
  command
      .Add("--max-calls", flags.window.max_calls,
           "For perfetto: the calls that begin in the window")
      .Between(1, 1e7)
      .ValueName("N")
      .ShowDefault();
  command.AddSwitch("--allow-incomplete", flags.allow_incomplete,
                    "Use the good part of a trace that was cut short");
  command.OnRun([&] { return ExitCode(Export(flags)); });
}

}  // namespace forthsight::cli
