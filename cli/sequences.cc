#include "trainer/sequences.h"

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "cli/commands.h"
#include "cli/print.h"
#include "cli/progress.h"
#include "cli/traces.h"
#include "profile/counters.h"
#include "profile/counters_output.h"
#include "profile/printable.h"

namespace forthsight::cli {
namespace {

using trainer::Sequence;
using trainer::Sequences;

struct SequencesFlags {
  TraceFlags traces;
  trainer::SequenceOptions options;
  int top = 30;
  bool json = false;
};

std::string SequencesJson(const Sequences& sequences) {
  nlohmann::ordered_json json = {{"events", sequences.events}};
  auto& list = json["sequences"] = nlohmann::ordered_json::array();
  for (const Sequence& sequence : sequences.hottest) {
    auto& entry = list.emplace_back();
    entry["keys"] = sequence.keys;
    entry["count"] = sequence.count;
    entry["dispatches_saved"] = sequence.dispatches_saved();
    entry["crosses_branch"] = sequence.crosses_branch;
    entry["crosses_call"] = sequence.crosses_call;
    entry["overlaps"] = sequence.overlaps;
  }
  return profile::JsonText(json);
}

std::string SequencesText(const Sequences& sequences) {
  std::string text =
      absl::StrFormat("%d events\n%13s %13s %8s  %-5s  %s\n", sequences.events,
                      "count", "saves", "of all", "marks", "words");
  for (const Sequence& sequence : sequences.hottest) {
    absl::StrAppendFormat(
        &text, "%13d %13d %7.2f%%  %c %c %c  %s\n", sequence.count,
        sequence.dispatches_saved(),
        100 * profile::Share(sequence.dispatches_saved(), sequences.events),
        sequence.crosses_branch ? 'B' : '-', sequence.crosses_call ? 'C' : '-',
        sequence.overlaps ? 'O' : '-',
        profile::Printable(absl::StrJoin(sequence.keys, "  ")));
  }
  return text +
         "saves: the dispatches that fusing this sequence alone would save\n"
         "B: crosses a branch   C: crosses a call or return   "
         "O: can overlap itself, so may save less\n";
}

absl::Status PrintSequences(const SequencesFlags& flags) {
  trainer::SequenceOptions options = flags.options;
  options.top = flags.top;
  options.allow_incomplete = flags.traces.allow_incomplete;
  const absl::StatusOr<Sequences> sequences = WithProgress(
      "Counting", flags.traces.threads, [&](const trainer::Work& work) {
        options.work = work;
        return trainer::FindSequences(flags.traces.paths, options);
      });
  if (!sequences.ok()) return sequences.status();
  WarnOfIncomplete(sequences->incomplete_traces);
  return Print(flags.json ? SequencesJson(*sequences)
                          : SequencesText(*sequences));
}

}  // namespace

void AddSequences(Command& root) {
  Command command = root.Subcommand(
      "sequences", "List the hottest runs of words, to pick superinstructions",
      "forthsight sequences app.fstrace --straight --max-length 4");
  SequencesFlags& flags = command.Keep<SequencesFlags>();
  command
      .AddNumber("--min-length N", flags.options.min_length, {2, 8},
                 "Fewest words")
      .ShowDefault();
  command
      .AddNumber("--max-length N", flags.options.max_length, {2, 8},
                 "Most words")
      .ShowDefault();
  command.AddSwitch("--straight", flags.options.straight,
                    "Count only what crosses no branch and no call");
  command.AddNumber("--top N", flags.top, {1, 1'000'000}, "Sequences to list")
      .ShowDefault();
  command.AddSwitch("--json", flags.json, "Print JSON");
  AddTraceFlags(command, flags.traces);
  command.OnRun([&flags] { return PrintSequences(flags); });
}

}  // namespace forthsight::cli
