#include "cli/run.h"

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <optional>

#include "absl/strings/str_cat.h"
#include "cli/commands.h"
#include "cli/lookups.h"
#include "jit/jit.h"
#include "profile/profile_file.h"

namespace forthsight::cli {

absl::StatusOr<int> Run(const Program& program, const RunFlags& flags) {
  std::optional<profile::Profile> profile;
  if (!flags.profile.empty()) {
    absl::StatusOr<profile::Profile> loaded =
        profile::LoadProfile(flags.profile);
    if (!loaded.ok()) return loaded.status();
    profile = *std::move(loaded);
  } else if (flags.lookups.cache || flags.lookups.pipelining) {
    return absl::InvalidArgumentError(
        "--hot-words-cache and --lookup-pipelining need --profile");
  }
  const absl::StatusOr<std::unique_ptr<vm::Vm>> vm = CreateVm(program);
  if (!vm.ok()) return vm.status();

  // perf looks for it there, and nowhere else.
  const std::string map_path = absl::StrCat("/tmp/perf-", getpid(), ".map");
  const std::unique_ptr<FILE, int (*)(FILE*)> perf_map(
      flags.perf_map ? fopen(map_path.c_str(), "wxe") : nullptr, fclose);
  if (flags.perf_map && perf_map == nullptr) {
    return absl::UnavailableError(
        absl::StrCat("cannot write ", map_path, ": ", std::strerror(errno)));
  }
  const auto finder =
      profile ? replay::NameFinder::Attach(*profile, **vm, flags.lookups)
              : nullptr;
  const auto compiler = jit::NativeCompiler::Attach(
      **vm, {.mode = flags.compile == "none"  ? jit::Mode::kNone
                     : flags.compile == "all" ? jit::Mode::kAll
                                              : jit::Mode::kHot,
             .profile = profile ? &*profile : nullptr,
             .log = flags.compile_log ? stderr : nullptr,
             .perf_map = perf_map.get(),
             .dump_word = flags.dump_ir,
             .dump = flags.dump_ir.empty() ? nullptr : stderr});
  const int exit_code = RunProgram(**vm, program);
  if (flags.perf_map) fprintf(stderr, "Wrote %s.\n", map_path.c_str());
  return exit_code;
}

void AddRun(Command& root) {
  Command command =
      root.Subcommand("run", "Run a program",
                      "forthsight run app.fs -e main --profile app.fsprofile");
  Program& program = command.Keep<Program>();
  RunFlags& flags = command.Keep<RunFlags>();
  AddProgramFlags(command, program);
  command.Add("--profile PROFILE", flags.profile,
              "A profile to guide the compiler");
  command
      .AddChoice("--compile", flags.compile, {"none", "hot", "all"},
                 "What to turn into machine code: nothing, the words that the "
                 "profile or this run shows to be hot, or every word that runs")
      .ShowDefault();
  command.AddSwitch(
      "--compile-log", flags.compile_log,
      "Say what was compiled, inlined and guarded, and why the rest was not");
  command.AddSwitch(
      "--perf-map", flags.perf_map,
      "Write /tmp/perf-PID.map, so that perf can name compiled words");
  command.Add("--dump-ir WORD", flags.dump_ir,
              "Print each region of this word on standard error, before and "
              "after optimising");
  AddLookupFlags(command, flags.lookups);
  command.OnRunProgram([&] { return Run(program, flags); });
}

}  // namespace forthsight::cli
