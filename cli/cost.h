// The --cost flag of `show` and `export`.

#ifndef FORTHSIGHT_CLI_COST_H_
#define FORTHSIGHT_CLI_COST_H_

#include <optional>
#include <string>

#include "cli/command.h"
#include "report/call_tree.h"

namespace forthsight::cli {

class CostFlag {
 public:
  void AddTo(Command& command) {
    command
        .Add("--cost", name_,
             "What to measure; time by default if the trace has samples")
        .OneOf({"events", "time"});
  }

  std::optional<report::Unit> unit() const {
    if (name_.empty()) return std::nullopt;
    return name_ == "time" ? report::Unit::kTime : report::Unit::kEvents;
  }

 private:
  std::string name_;
};

}  // namespace forthsight::cli

#endif  // FORTHSIGHT_CLI_COST_H_
