// The flags that the commands which train or read traces have in common: the
// knobs, weights, threads and --allow-incomplete.

#ifndef FORTHSIGHT_CLI_KNOBS_H_
#define FORTHSIGHT_CLI_KNOBS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "cli/command.h"
#include "profile/knobs.h"
#include "trainer/merge.h"

namespace forthsight::cli {

struct Knob {
  const char* flag;
  const char* value_name;
  const char* help;
  // Fails if the text is not a value of the right kind.
  bool (*parse)(const std::string& text, profile::Knobs& knobs);
  std::string (*format)(const profile::Knobs& knobs);
};

absl::Span<const Knob> AllKnobs();

// `knobs` with one changed. The error for a bad value names the knob's range.
absl::StatusOr<profile::Knobs> WithKnob(profile::Knobs knobs, const Knob& knob,
                                        const std::string& text);

// The flags that would set `knobs`, given `base`. Empty if they are the same.
std::string FlagsFor(const profile::Knobs& knobs,
                     const profile::Knobs& base = {});

// The knobs that the command line gave.
class KnobFlags {
 public:
  // This object must last as long as the command.
  void AddTo(Command& command);
  absl::StatusOr<profile::Knobs> Over(profile::Knobs base = {}) const;

 private:
  struct Given {
    const Knob* knob;
    std::string text;
  };

  std::vector<Given> given_;
};

void AddWeightFlags(Command& command, trainer::Weights& weights);

struct TraceFlags {
  std::vector<std::string> paths;
  bool allow_incomplete = false;
  int threads = 0;
};

void AddTraceFlags(Command& command, TraceFlags& flags);

void AddTopFlag(Command& command, int& top, const std::string& help);

// Says on standard error that `count` traces were incomplete, if any were.
void WarnOfIncomplete(uint64_t count);

}  // namespace forthsight::cli

#endif  // FORTHSIGHT_CLI_KNOBS_H_
