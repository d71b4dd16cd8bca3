#include "report/show.h"

#include <unistd.h>

#include <cstdlib>
#include <string>
#include <string_view>

#include "cli/commands.h"
#include "cli/cost.h"
#include "cli/print.h"
#include "profile/profile_file.h"
#include "proto/container.h"

namespace forthsight::cli {
namespace {

constexpr int kDefaultRows = 15;

struct ShowFlags {
  std::string file;
  std::string sort = "self";
  int top = -1;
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
  if (flags.top > 0) options.top = flags.top;
  if (flags.top < 0 && !options.json) options.top = kDefaultRows;
  options.color = isatty(STDOUT_FILENO) != 0 &&
                  Environment("NO_COLOR").empty() &&
                  Environment("TERM") != "dumb";
  return options;
}

absl::StatusOr<std::string> Describe(const ShowFlags& flags) {
  const absl::StatusOr<proto::FileKind> kind = proto::KindOfFile(flags.file);
  if (!kind.ok()) return kind.status();
  if (*kind == proto::FileKind::kProfile) {
    const auto profile = profile::LoadProfile(flags.file);
    if (!profile.ok()) return profile.status();
    return report::ShowProfile(*profile, flags.file, OptionsOf(flags));
  }
  const absl::StatusOr<trace::Trace> trace = trace::Trace::Open(flags.file);
  if (!trace.ok()) return trace.status();
  const auto analysis = report::Analyze(*trace, flags.cost.unit());
  if (!analysis.ok()) return analysis.status();
  return report::ShowTrace(*analysis, OptionsOf(flags));
}

}  // namespace

void AddShow(Command& root) {
  Command command = root.Subcommand("show", "Summarise a trace or a profile",
                                    "forthsight show app.fstrace --word main");
  auto& flags = command.Keep<ShowFlags>();
  command.Add("FILE", flags.file, "A trace or a profile")
      .ValueName("")
      .Required();
  command
      .AddInOrder(
          "--word", [&](const std::string& name) { flags.options.word = name; },
          "Show all about this word")
      .ValueName("NAME");
  command.Add("--sort", flags.sort, "The order of the words")
      .OneOf({"self", "total", "calls", "name"})
      .ShowDefault();
  command
      .Add("--top", flags.top,
           "Rows in each list, or 0 for all; 15 by default, all with --json")
      .Between(0, 1e9)
      .ValueName("N");
  flags.cost.AddTo(command);
  command.AddSwitch("--json", flags.options.json, "Print JSON");
  command.OnRun([&] {
    const absl::StatusOr<std::string> text = Describe(flags);
    return ExitCode(text.ok() ? Print(*text) : text.status());
  });
}

}  // namespace forthsight::cli
