// How a command declares its flags and its work. CLI11 does the parsing; it is
// kept behind this header because it is slow to compile.

#ifndef FORTHSIGHT_CLI_COMMAND_H_
#define FORTHSIGHT_CLI_COMMAND_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace forthsight::cli {

// The exit codes. A Forth program can choose another with (BYE).
inline constexpr int kExitSuccess = 0;
inline constexpr int kExitUncaughtThrow = 1;
inline constexpr int kExitUsage = 2;
inline constexpr int kExitBadFile = 3;

// Prints a failure and gives its exit code: kExitUsage for an invalid argument,
// kExitBadFile for any other error.
int ExitCode(const absl::Status& status);

class Option {
 public:
  explicit Option(CLI::Option* option) : option_(option) {}

  Option& Required();
  Option& OneOf(const std::vector<std::string>& choices);
  Option& Between(double least, double most);
  // The help shows the variable's present value as the default.
  Option& ShowDefault();
  // What the help calls the value, such as FILE.
  Option& ValueName(const std::string& name);
  // For a list: each use of the flag takes one argument, split at commas.
  Option& CommaSeparated();

 private:
  CLI::Option* option_;
};

class Command {
 public:
  struct Shared;
  Command(CLI::App* app, Shared* shared) : app_(app), shared_(shared) {}

  Command Subcommand(const std::string& name, const std::string& summary,
                     const std::string& example);

  // Storage for flag values that lasts as long as the command.
  template <typename Flags>
  Flags& Keep() {
    auto flags = std::make_shared<Flags>();
    Own(flags);
    return *flags;
  }

  // `names` is "-o,--output" for a flag, or "TRACE" for a positional argument.
  // T is std::string, int, uint64_t, double, or a vector of string, int or
  // double.
  template <typename T>
  Option Add(const std::string& names, T& value, const std::string& help);
  // A number of bytes, with an optional unit: 64K, 10M, 2G.
  Option AddSize(const std::string& names, uint64_t& bytes,
                 const std::string& help);
  // A flag that takes no value. "--x,!--no-x" gives both senses.
  void AddSwitch(const std::string& names, bool& value,
                 const std::string& help);
  // Calls `take` with each value, in command-line order among all such options.
  Option AddInOrder(const std::string& names,
                    std::function<void(const std::string&)> take,
                    const std::string& help);
  // Whatever follows "--" goes to `values`, unparsed.
  void TakeTrailing(std::vector<std::string>& values);

  // `work` gives the exit code.
  void OnRun(std::function<int()> work);

 private:
  void Own(std::shared_ptr<void> storage);

  CLI::App* app_;
  Shared* shared_;
};

// Parses the command line and runs the command that it names.
int Dispatch(std::vector<std::string> arguments, const std::string& version,
             const std::function<void(Command&)>& add_commands);

}  // namespace forthsight::cli

#endif  // FORTHSIGHT_CLI_COMMAND_H_
