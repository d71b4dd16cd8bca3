#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <new>
#include <string>

#include "absl/strings/str_cat.h"
#include "cli/command.h"
#include "cli/commands.h"
#include "cli/signals.h"
#include "forthsight/version.h"
#include "proto/container.h"

namespace forthsight::cli {
namespace {

// In the order that --help lists them.
void AddCommands(Command& root) {
  AddRun(root);
  AddTune(root);
  AddRecord(root);
  AddShow(root);
  AddReport(root);
  AddDiff(root);
  AddCoverage(root);
  AddExport(root);
  AddTrain(root);
  AddReplay(root);
  AddEvaluate(root);
  AddSweep(root);
  AddMerge(root);
  AddSequences(root);
  AddDump(root);
  AddImport(root);
}

std::string Version() {
  return absl::StrCat("forthsight ", kRelease, "\ntrace format ",
                      proto::NewestVersion(proto::FileKind::kTrace),
                      "\nprofile format ",
                      proto::NewestVersion(proto::FileKind::kProfile));
}

// For an exception that no thread catches.
[[noreturn]] void Terminate() {
  try {
    if (std::current_exception()) throw;
  } catch (const std::bad_alloc&) {
    std::fputs("forthsight: out of memory\n", stderr);
    std::_Exit(kExitBadFile);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "forthsight: %s\n", error.what());
  }
  std::abort();
}

}  // namespace
}  // namespace forthsight::cli

int main(int argc, char** argv) {
  std::set_terminate(forthsight::cli::Terminate);
  // A write past `ulimit -f` is then an error like any other.
  std::signal(SIGXFSZ, SIG_IGN);
  const int exit_code = forthsight::cli::Dispatch({argv + 1, argv + argc},
                                                  forthsight::cli::Version(),
                                                  forthsight::cli::AddCommands);
  forthsight::cli::DieIfInterruptedAtTerminal();
  return exit_code;
}
