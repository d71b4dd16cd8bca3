#include "cli/report.h"

#include <optional>
#include <utility>

#include "cli/commands.h"
#include "profile/profile_file.h"
#include "proto/output_file.h"
#include "report/html.h"
#include "trainer/trace_events.h"

namespace forthsight::cli {

absl::Status WriteReport(const ReportFlags& flags) {
  auto output =
      proto::OutputFile::Create(flags.output, {flags.trace, flags.profile});
  if (!output.ok()) return output.status();
  const auto trace = trainer::OpenTrace(flags.trace, flags.allow_incomplete);
  if (!trace.ok()) return trace.status();
  std::optional<profile::Profile> profile;
  if (!flags.profile.empty()) {
    auto loaded = profile::LoadProfile(flags.profile);
    if (!loaded.ok()) return loaded.status();
    profile = *std::move(loaded);
  }
  const auto analysis = report::Analyze(*trace);
  if (!analysis.ok()) return analysis.status();
  return output->Commit(report::HtmlReport(
      *analysis, profile ? &*profile : nullptr, flags.profile));
}

void AddReport(Command& root) {
  Command command =
      root.Subcommand("report", "Write a trace's report, as one HTML file",
                      "forthsight report -o app.html app.fstrace");
  auto& flags = command.Keep<ReportFlags>();
  command.Add("TRACE", flags.trace, "The trace").ValueName("").Required();
  command.Add("-o,--output", flags.output, "The report to write")
      .ValueName("FILE")
      .Required();
  command
      .Add("--profile", flags.profile,
           "The profile to score; by default one is trained on the trace")
      .ValueName("FILE");
  command.AddSwitch("--allow-incomplete", flags.allow_incomplete,
                    "Use the good part of a trace that was cut short");
  command.OnRun([&] { return ExitCode(WriteReport(flags)); });
}

}  // namespace forthsight::cli
