#include "report/show.h"

#include <unistd.h>

#include <cstdlib>
#include <string>
#include <string_view>

#include "cli/analysis.h"
#include "cli/commands.h"
#include "cli/print.h"
#include "cli/top.h"
#include "profile/profile_file.h"
#include "proto/container.h"

namespace forthsight::cli {
namespace {

struct ShowFlags {
  std::string file;
  std::string sort = "self";
  TopFlag top{15};
  CostFlag cost;
  report::ShowOptions options;
};

std::string_view Environment(const char* name) {
  const char* const value = std::getenv(name);
  return value == nullptr ? "" : value;
}

report::ShowOptions OptionsOf(const ShowFlags& flags) {
  using enum report::Order;
  report::ShowOptions options = flags.options;
  options.order = flags.sort == "self"    ? kSelf
                  : flags.sort == "total" ? kTotal
                  : flags.sort == "calls" ? kCalls
                                          : kName;
  options.color = isatty(STDOUT_FILENO) != 0 &&
                  Environment("NO_COLOR").empty() &&
                  Environment("TERM") != "dumb";
  return options;
}

absl::StatusOr<std::string> Describe(const ShowFlags& flags) {
  const absl::StatusOr<proto::FileKind> kind = proto::KindOfFile(flags.file);
  if (!kind.ok()) return kind.status();
  if (*kind == proto::FileKind::kProfile) {
    if (flags.cost.unit() == report::Unit::kTime) {
      return absl::InvalidArgumentError(flags.file +
                                        " is a profile, which has no times");
    }
    const auto profile = profile::LoadProfile(flags.file);
    if (!profile.ok()) return profile.status();
    return report::ShowProfile(*profile, flags.file, OptionsOf(flags));
  }
  const absl::StatusOr<trace::Trace> trace = trace::Trace::Open(flags.file);
  if (!trace.ok()) return trace.status();
  const auto analysis = AnalyzeWithProgress(*trace, flags.cost);
  if (!analysis.ok()) return analysis.status();
  return report::ShowTrace(*analysis, OptionsOf(flags));
}

}  // namespace

void AddShow(Command& root) {
  Command command = root.Subcommand("show", "Summarise a trace or a profile",
                                    "forthsight show app.fstrace --word main");
  auto& flags = command.Keep<ShowFlags>();
  command.Add("FILE", flags.file, "A trace or a profile").Required();
  command.AddInOrder(
      "--word NAME",
      [&](const std::string& name) { flags.options.word = name; },
      "Show all about this word");
  command
      .AddChoice("--sort", flags.sort, {"self", "total", "calls", "name"},
                 "The order of the words")
      .ShowDefault();
  flags.top.AddTo(command, "Rows in each list");
  flags.cost.AddTo(command);
  command.AddSwitch("--json", flags.options.json,
                    "Print JSON, with all rows unless --top is given");
  command.OnRun([command, &flags] {
    if (!flags.options.json || command.Given("--top"))
      flags.options.top = flags.top.rows();
    const absl::StatusOr<std::string> text = Describe(flags);
    return text.ok() ? Print(*text) : text.status();
  });
}

}  // namespace forthsight::cli
