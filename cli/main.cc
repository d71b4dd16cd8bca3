#include "cli/command.h"
#include "cli/commands.h"

namespace forthsight::cli {
namespace {

// In the order that --help lists them.
void AddCommands(Command& root) {
  AddRun(root);
  AddTune(root);
  AddRecord(root);
  AddTrain(root);
  AddReplay(root);
  AddEvaluate(root);
  AddSweep(root);
  AddMerge(root);
  AddDiff(root);
  AddSequences(root);
  AddShow(root);
  AddReport(root);
  AddExport(root);
  AddDump(root);
  AddImport(root);
}

}  // namespace
}  // namespace forthsight::cli

int main(int argc, char** argv) {
  return forthsight::cli::Dispatch({argv + 1, argv + argc}, "forthsight 1.0.0",
                                   forthsight::cli::AddCommands);
}
