#include <chrono>
#include <filesystem>
#include <memory>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "cli/commands.h"
#include "cli/knobs.h"
#include "cli/record.h"
#include "cli/repeated_input.h"
#include "cli/replay.h"
#include "cli/report.h"
#include "cli/run.h"
#include "cli/train.h"

namespace forthsight::cli {
namespace {

namespace fs = std::filesystem;

struct TuneFlags {
  Program program;
  std::string folder = ".";
  KnobFlags knobs;
};

// The outputs are named after the program's last file.
std::string OutputStem(const TuneFlags& flags) {
  const std::vector<std::string> files = flags.program.Files();
  return (fs::path(flags.folder) /
          (files.empty() ? "program" : fs::path(files.back()).stem()))
      .lexically_normal();
}

void SayTimes(double plain_ms, double profiled_ms, const std::string& profile) {
  // Below this, start-up and noise make most of any difference.
  constexpr double kLeastMsToCompare = 20;
  absl::FPrintF(stderr,
                "Plain run %.1f ms, with --profile %s %.1f ms: ", plain_ms,
                profile, profiled_ms);
  if (plain_ms < kLeastMsToCompare) {
    fputs("too short to compare\n", stderr);
    return;
  }
  absl::FPrintF(stderr,
                "%.2f times as fast (one run each, on the training input)\n",
                plain_ms / profiled_ms);
}

absl::StatusOr<int> Tune(const TuneFlags& flags) {
  const absl::StatusOr<profile::Knobs> knobs = flags.knobs.Over();
  if (!knobs.ok()) return knobs.status();
  std::error_code error;
  fs::create_directories(flags.folder, error);
  if (error) {
    return absl::UnavailableError(
        absl::StrCat("cannot make ", flags.folder, ": ", error.message()));
  }
  const std::string stem = OutputStem(flags);
  const std::string trace = stem + ".fstrace";
  const std::string profile = stem + ".fsprofile";
  const std::string report = stem + ".html";

  fputs(
      "tune runs the program four times, each with the same input. Only the "
      "first run's output is shown.\n",
      stderr);
  RepeatedInput input;
  Program program = flags.program;
  program.options.input = input.Next();
  absl::StatusOr<int> exit_code = Record(program, {.output = trace});
  if (!exit_code.ok() || *exit_code != kExitSuccess) return exit_code;
  absl::Status status = TrainAndWrite({.paths = {trace}}, profile, *knobs);
  if (!status.ok()) return status;

  program.options.output =
      std::make_shared<vm::Device>(vm::Device::Traits{.writable = true});
  program.options.input = input.Next();
  exit_code = Replay(program, {.profile = profile});
  if (!exit_code.ok() || *exit_code != kExitSuccess) return exit_code;
  if (status = WriteReport({report, trace, profile}); !status.ok())
    return status;

  std::vector<double> milliseconds;
  for (const RunFlags& run :
       {RunFlags{{.compile = "none"}}, RunFlags{{.profile = profile}}}) {
    program.options.input = input.Next();
    const auto start = std::chrono::steady_clock::now();
    exit_code = Run(program, run);
    if (!exit_code.ok() || *exit_code != kExitSuccess) return exit_code;
    milliseconds.push_back(std::chrono::duration<double, std::milli>(
                               std::chrono::steady_clock::now() - start)
                               .count());
  }
  SayTimes(milliseconds[0], milliseconds[1], profile);
  return kExitSuccess;
}

}  // namespace

void AddTune(Command& root) {
  Command command = root.Subcommand(
      "tune",
      "Record, train, replay, report and time: runs a program four times",
      "forthsight tune app.fs -e main -o tuned");
  TuneFlags& flags = command.Keep<TuneFlags>();
  command
      .Add("-o, --output DIR", flags.folder,
           "The folder for the trace, the profile and the report")
      .ShowDefault();
  AddProgramFlags(command, flags.program);
  flags.knobs.AddTo(command);
  command.OnRunProgram([&flags] { return Tune(flags); });
}

}  // namespace forthsight::cli
