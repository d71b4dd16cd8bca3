#include "cli/command.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdint>
#include <iostream>
#include <map>
#include <utility>

#include "absl/strings/str_format.h"

namespace forthsight::cli {

struct Command::Shared {
  std::vector<std::shared_ptr<void>> storage;
  std::map<const CLI::Option*, std::function<void(const std::string&)>> takers;
  // Both by the command's name.
  std::map<std::string, std::vector<std::string>*> trailing;
  std::map<std::string, std::function<int()>> work;
};

int ExitCode(const absl::Status& status) {
  if (status.ok()) return kExitSuccess;
  std::cerr << "forthsight: " << status.message() << "\n";
  return absl::IsInvalidArgument(status) ? kExitUsage : kExitBadFile;
}

Option& Option::Required() {
  option_->required();
  return *this;
}

Option& Option::OneOf(const std::vector<std::string>& choices) {
  option_->check(CLI::IsMember(choices));
  return *this;
}

Option& Option::Between(double least, double most) {
  const std::string range = absl::StrFormat("%.15g to %.15g", least, most);
  option_->check(CLI::Validator(
      [=](const std::string& text) {
        double value = 0;
        const bool within = CLI::detail::lexical_cast(text, value) &&
                            value >= least && value <= most;
        return within ? "" : text + " is not in the range " + range;
      },
      range));
  return *this;
}

Option& Option::ShowDefault() {
  option_->capture_default_str();
  return *this;
}

Option& Option::ValueName(const std::string& name) {
  option_->type_name(name);
  return *this;
}

Option& Option::CommaSeparated() {
  option_->delimiter(',');
  return *this;
}

Command Command::Subcommand(const std::string& name, const std::string& summary,
                            const std::string& example) {
  return {app_->add_subcommand(name, summary)->footer("Example:\n  " + example),
          shared_};
}

template <typename T>
Option Command::Add(const std::string& names, T& value,
                    const std::string& help) {
  CLI::Option* option = app_->add_option(names, value, help);
  // A list flag would otherwise swallow the positional arguments after it.
  if (option->nonpositional()) option->allow_extra_args(false);
  return Option(option);
}

template Option Command::Add(const std::string&, std::string&,
                             const std::string&);
template Option Command::Add(const std::string&, int&, const std::string&);
template Option Command::Add(const std::string&, uint64_t&, const std::string&);
template Option Command::Add(const std::string&, double&, const std::string&);
template Option Command::Add(const std::string&, std::vector<std::string>&,
                             const std::string&);
template Option Command::Add(const std::string&, std::vector<int>&,
                             const std::string&);
template Option Command::Add(const std::string&, std::vector<double>&,
                             const std::string&);

Option Command::AddSize(const std::string& names, uint64_t& bytes,
                        const std::string& help) {
  return Option(app_->add_option(names, bytes, help)
                    ->transform(CLI::AsSizeValue(false).description(""))
                    ->type_name("SIZE"));
}

void Command::AddSwitch(const std::string& names, bool& value,
                        const std::string& help) {
  app_->add_flag(names, value, help);
}

Option Command::AddInOrder(const std::string& names,
                           std::function<void(const std::string&)> take,
                           const std::string& help) {
  const Option option = Add(names, Keep<std::vector<std::string>>(), help);
  shared_->takers[app_->get_options().back()] = std::move(take);
  return option;
}

void Command::TakeTrailing(std::vector<std::string>& values) {
  shared_->trailing[app_->get_name()] = &values;
}

void Command::OnRun(std::function<int()> work) {
  shared_->work[app_->get_name()] = std::move(work);
}

void Command::Own(std::shared_ptr<void> storage) {
  shared_->storage.push_back(std::move(storage));
}

int Dispatch(std::vector<std::string> arguments, const std::string& version,
             const std::function<void(Command&)>& add_commands) {
  CLI::App app("A trace profiler and predictor trainer for Forth.",
               "forthsight");
  app.set_version_flag("--version", version);
  app.require_subcommand(0, 1);
  Command::Shared shared;
  Command root(&app, &shared);
  add_commands(root);
  app.footer(
      "`forthsight COMMAND --help` gives a command's flags and an example.");

  const auto dashes = std::find(arguments.begin(), arguments.end(), "--");
  if (dashes != arguments.end() && shared.trailing.contains(arguments[0])) {
    shared.trailing[arguments[0]]->assign(dashes + 1, arguments.end());
    arguments.erase(dashes, arguments.end());
  }
  std::reverse(arguments.begin(), arguments.end());
  try {
    app.parse(arguments);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kExitSuccess : kExitUsage;
  }
  if (app.get_subcommands().empty()) {
    std::cerr << app.help();
    return kExitUsage;
  }

  const CLI::App& command = *app.get_subcommands().front();
  std::map<const CLI::Option*, size_t> taken;
  for (const CLI::Option* option : command.parse_order()) {
    if (shared.takers.contains(option)) {
      shared.takers[option](option->results().at(taken[option]++));
    }
  }
  return shared.work.at(command.get_name())();
}

}  // namespace forthsight::cli
