#include <string>

#include "absl/strings/str_cat.h"
#include "cli/command.h"
#include "cli/commands.h"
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
  AddExport(root);
  AddTrain(root);
  AddReplay(root);
  AddEvaluate(root);
  AddSweep(root);
  AddMerge(root);
  AddDiff(root);
  AddSequences(root);
  AddDump(root);
  AddImport(root);
}

std::string Version() {
  return absl::StrCat("forthsight ", kRelease, "\ntrace format ",
                      proto::kFormatVersion, "\nprofile format ",
                      proto::kFormatVersion);
}

}  // namespace
}  // namespace forthsight::cli

int main(int argc, char** argv) {
  return forthsight::cli::Dispatch({argv + 1, argv + argc},
                                   forthsight::cli::Version(),
                                   forthsight::cli::AddCommands);
}
