#include "cli/program.h"

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <utility>

#include "absl/strings/str_cat.h"
#include "cli/prompt.h"
#include "cli/signals.h"
#include "vm/fault_report.h"
#include "vm/text/sources.h"

namespace forthsight::cli {
namespace {

vm::Outcome RunUserInput(vm::Vm& vm) {
  if (AtTerminal(vm)) return RunPrompt(vm);
  vm::Outcome outcome;
  do {
    outcome = vm.RunUserInput();
  } while (outcome.kind == vm::Outcome::kQuit);
  return outcome;
}

vm::Outcome RunPieces(vm::Vm& vm, const Program& program) {
  if (program.pieces.empty()) return RunUserInput(vm);
  for (const Program::Piece& piece : program.pieces) {
    const vm::Outcome outcome =
        piece.is_file ? vm.RunFile(piece.text) : vm.RunText("-e", piece.text);
    if (outcome.kind == vm::Outcome::kQuit) return RunUserInput(vm);
    if (outcome.kind != vm::Outcome::kDone) return outcome;
  }
  return {};
}

}  // namespace

std::vector<std::string> Program::Files() const {
  std::vector<std::string> files;
  for (const Piece& piece : pieces) {
    if (piece.is_file) files.push_back(piece.text);
  }
  return files;
}

void AddProgramFlags(Command& command, Program& program) {
  const auto add = [&program](bool is_file) {
    return [&program, is_file](const std::string& text) {
      program.pieces.push_back({is_file, text});
    };
  };
  command.AddInOrder(
      "FILE", add(true),
      "Forth source. Files and -e are taken in order; with neither, "
      "standard input is read");
  command.AddInOrder("-e, --evaluate CODE", add(false),
                     "Forth code to interpret");
  vm::Options& options = program.options;
  command.Add("-I, --include-path DIR", options.include_path,
              "A folder in which INCLUDE looks last");
  command
      .AddSize("--memory SIZE", options.memory_bytes,
               {vm::kMinMemoryBytes, vm::kMaxMemoryBytes},
               "The program's memory, committed as it is used")
      .ShowDefault();
  command
      .AddNumber("--stack-cells N", options.stack_cells,
                 {vm::kMinStackCells, vm::kMaxStackCells},
                 "The size of each stack")
      .ShowDefault();
  command.TakeTrailing(options.arguments);
}

absl::StatusOr<std::unique_ptr<vm::Vm>> CreateVm(
    const Program& program, std::unique_ptr<vm::Engine> engine) {
  std::unique_ptr<vm::Vm> vm =
      vm::Vm::Create(program.options, std::move(engine));
  if (vm == nullptr) {
    return absl::InvalidArgumentError(absl::StrCat(
        "cannot reserve the program's memory: ", std::strerror(errno),
        "; ask for less with --memory"));
  }
  for (const std::string& file : program.Files()) {
    const std::string path = vm::FindSourceFile(*vm, file);
    const bool readable = access(path.c_str(), R_OK) == 0;
    if (!readable || std::filesystem::is_directory(path)) {
      return absl::NotFoundError(
          absl::StrCat("cannot read ", file, ": ",
                       std::strerror(readable ? EISDIR : errno)));
    }
  }
  return vm;
}

int RunProgram(vm::Vm& vm, const Program& program) {
  const SignalsToRequests signals(vm.machine(), vm::kRequestStop);
  const vm::Outcome outcome = RunPieces(vm, program);
  const bool thrown = outcome.kind == vm::Outcome::kThrown;
  if (thrown && SignalsToRequests::stopped_by() == 0) {
    vm.files().Write(vm::Files::kStandardError, vm::ReportFault(vm));
  }
  const std::vector<std::string> losses = vm.files().CloseAll();
  const int signal = SignalsToRequests::stopped_by();
  for (const std::string& loss : losses) {
    // A reader that has had enough, as `head` has, is no failure.
    if (signal == SIGPIPE && loss.ends_with(std::strerror(EPIPE))) continue;
    vm.files().Write(vm::Files::kStandardError,
                     absl::StrCat("forthsight: ", loss, "\n"));
  }
  if (signal != 0) return 128 + signal;
  if (thrown) return kExitUncaughtThrow;
  if (!losses.empty()) return kExitBadFile;
  return static_cast<int>(outcome.code);
}

}  // namespace forthsight::cli
