#include "cli/commands.h"
#include "cli/program.h"

namespace forthsight::cli {

void AddRun(Command& root) {
  Command command =
      root.Subcommand("run", "Run a program", "forthsight run app.fs -e main");
  Program& program = command.Keep<Program>();
  AddProgramFlags(command, program);
  command.Add("--compile", command.Keep<std::string>(), "What to compile")
      .OneOf({"none"});
  command.OnRun([&program] {
    const auto vm = CreateVm(program);
    return vm.ok() ? RunProgram(**vm, program) : ExitCode(vm.status());
  });
}

}  // namespace forthsight::cli
