#include "cli/knobs.h"

#include <cstdint>
#include <iostream>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/types/span.h"
#include "cli/command.h"
#include "profile/knobs.h"
#include "profile/q48.h"
#include "trainer/merge.h"

namespace forthsight::cli {
namespace {

using profile::Knobs;
using profile::Q48;

// With as few digits as give the same Q48 back.
std::string FormatDecimal(Q48 value) {
  for (int digits = 2;; ++digits) {
    std::string text = absl::StrFormat("%.*f", digits, value.ToDouble());
    double read = 0;
    if (absl::SimpleAtod(text, &read) && Q48::FromDouble(read) == value) {
      return text;
    }
  }
}

template <Q48 Knobs::*kField>
constexpr Knob Decimal(const char* flag, const char* help) {
  return {flag, "X", help,
          [](const std::string& text, Knobs& knobs) {
            double value = 0;
            const bool parsed = absl::SimpleAtod(text, &value);
            knobs.*kField = Q48::FromDouble(parsed ? value : 0);
            return parsed;
          },
          [](const Knobs& knobs) { return FormatDecimal(knobs.*kField); }};
}

template <int Knobs::*kField>
constexpr Knob Whole(const char* flag, const char* help) {
  return {flag, "N", help,
          [](const std::string& text, Knobs& knobs) {
            const bool parsed = absl::SimpleAtoi(text, &(knobs.*kField));
            if (!parsed) knobs.*kField = -1;
            return parsed;
          },
          [](const Knobs& knobs) { return absl::StrCat(knobs.*kField); }};
}

constexpr Knob kKnobs[] = {
    Decimal<&Knobs::threshold>(
        "--threshold", "Confidence that a prediction must exceed, 0.10-0.95"),
    Whole<&Knobs::depth>("--depth", "Words ahead to predict, 1-4"),
    Whole<&Knobs::min_samples>(
        "--min-samples", "Transitions seen before a word predicts, 1-100"),
    Whole<&Knobs::misprediction_cost>("--misprediction-cost",
                                      "Modelled ns lost on a miss, 0-100"),
    Decimal<&Knobs::min_roi>("--min-roi",
                             "Least ratio of expected saving to cost, 1.0-2.0"),
    Whole<&Knobs::hit_saving>("--hit-saving",
                              "Modelled ns saved on a hit, 1-1000"),
    {"--thresholds", "MODE", "per-word (learned) or global",
     [](const std::string& text, Knobs& knobs) {
       knobs.per_word_thresholds = text == "per-word";
       return text == "per-word" || text == "global";
     },
     [](const Knobs& knobs) -> std::string {
       return knobs.per_word_thresholds ? "per-word" : "global";
     }},
    Whole<&Knobs::context>(
        "--context", "Words that `context` looks at, 2-4; 0 builds no table"),
    Whole<&Knobs::history>("--history",
                           "Past decisions that `site` looks at, 0-16"),
};

}  // namespace

absl::Span<const Knob> AllKnobs() { return kKnobs; }

absl::StatusOr<Knobs> WithKnob(Knobs knobs, const Knob& knob,
                               const std::string& text) {
  // A number that cannot be read is left out of range, for the message's sake.
  const bool parsed = knob.parse(text, knobs);
  const absl::Status range = profile::CheckKnobs(knobs);
  if (parsed && range.ok()) return knobs;
  if (range.ok()) {
    return absl::InvalidArgumentError(
        absl::StrCat(knob.flag, " must be ", knob.help, ", not '", text, "'"));
  }
  return absl::InvalidArgumentError(
      absl::StrCat(range.message(), "; '", text, "' is ",
                   parsed                    ? "outside that range"
                   : *knob.value_name == 'N' ? "not such a whole number"
                                             : "not a number"));
}

std::string FlagsFor(const Knobs& knobs, const Knobs& base) {
  std::vector<std::string> flags;
  for (const Knob& knob : kKnobs) {
    if (knob.format(knobs) == knob.format(base)) continue;
    flags.push_back(absl::StrCat(knob.flag, " ", knob.format(knobs)));
  }
  return absl::StrJoin(flags, " ");
}

void KnobFlags::AddTo(Command& command) {
  for (const Knob& knob : kKnobs) {
    const auto take = [this, &knob](const std::string& text) {
      given_.push_back({&knob, text});
    };
    command
        .AddInOrder(knob.flag, take,
                    absl::StrCat(knob.help, " [", knob.format({}), "]"))
        .ValueName(knob.value_name);
  }
}

absl::StatusOr<Knobs> KnobFlags::Over(Knobs base) const {
  absl::StatusOr<Knobs> knobs = base;
  for (const auto& [knob, text] : given_) {
    if (knobs.ok()) knobs = WithKnob(*knobs, *knob, text);
  }
  return knobs;
}

void AddWeightFlags(Command& command, trainer::Weights& weights) {
  command
      .Add("--weights", weights.each,
           "Multiply each input's counts by its weight, 0.0001-10000")
      .CommaSeparated()
      .ValueName("X,X");
  command.AddSwitch("--balance", weights.balance,
                    "Scale all the inputs to the same number of events");
}

void AddTraceFlags(Command& command, TraceFlags& flags) {
  command.Add("TRACE", flags.paths, "Traces, from `record` or `import`")
      .Required()
      .ValueName("FILE");
  command.AddSwitch("--allow-incomplete", flags.allow_incomplete,
                    "Use the good part of a trace that was cut short");
  command.Add("--threads", flags.threads, "Threads to use [one to a core]")
      .Between(1, 256)
      .ValueName("N");
}

void AddTopFlag(Command& command, int& top, const std::string& help) {
  command.Add("--top", top, help)
      .Between(0, 1000000)
      .ValueName("N")
      .ShowDefault();
}

void WarnOfIncomplete(uint64_t count) {
  if (count == 0) return;
  std::cerr << "forthsight: warning: " << count
            << (count == 1 ? " trace was" : " traces were")
            << " incomplete, and only the good part was counted\n";
}

}  // namespace forthsight::cli
