// Each of these adds one command, from the file of its name.

#ifndef FORTHSIGHT_CLI_COMMANDS_H_
#define FORTHSIGHT_CLI_COMMANDS_H_

#include "cli/command.h"

namespace forthsight::cli {

void AddRun(Command& root);

}  // namespace forthsight::cli

#endif  // FORTHSIGHT_CLI_COMMANDS_H_
