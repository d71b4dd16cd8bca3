#include "trainer/diff.h"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "cli/commands.h"
#include "cli/knobs.h"
#include "cli/print.h"
#include "profile/counters_output.h"
#include "profile/printable.h"
#include "profile/profile_file.h"

namespace forthsight::cli {
namespace {

using profile::Printable;
using trainer::ProfileDiff;
using trainer::WordChange;

struct Flags {
  std::string first;
  std::string second;
  bool json = false;
  int top = 15;
};

// The flags in which each profile's knobs differ from the other's.
using KnobDiff = std::array<std::string, 2>;

std::string Json(const ProfileDiff& diff, const KnobDiff& knobs) {
  nlohmann::ordered_json json = {
      {"word_overlap", diff.word_overlap},
      {"transition_overlap", diff.transition_overlap},
      {"words_in_both", diff.words_in_both},
      {"words_in_one", diff.words_in_one}};
  json["differing_knobs"] = knobs;
  json["edited"] = diff.edited;
  auto& changes = json["changes"] = nlohmann::ordered_json::array();
  for (const WordChange& word : diff.changes) {
    auto& entry = changes.emplace_back();
    entry["key"] = word.key;
    entry["change"] = word.change;
    entry["share_of_events"] = word.share_of_events;
    entry["chains"] = word.chains;
  }
  return profile::JsonText(json);
}

std::string ChainText(const std::vector<std::string>& keys) {
  if (keys.empty()) return "nothing";
  return absl::StrCat("`", Printable(absl::StrJoin(keys, " ")), "`");
}

std::string Text(const Flags& flags, const ProfileDiff& diff,
                 const KnobDiff& knobs) {
  const auto top = static_cast<size_t>(flags.top);
  std::string text = absl::StrFormat(
      "A is %s, B is %s\nOverlap: %.2f%% of transitions, %.2f%% of events\n"
      "Words: %d in both, %d only in A, %d only in B\n",
      flags.first, flags.second, 100 * diff.transition_overlap,
      100 * diff.word_overlap, diff.words_in_both, diff.words_in_one[0],
      diff.words_in_one[1]);
  if (!knobs[0].empty()) {
    absl::StrAppendFormat(&text, "Knobs: A has %s, B has %s\n", knobs[0],
                          knobs[1]);
  }
  if (!diff.edited.empty()) {
    const auto shown = absl::MakeConstSpan(diff.edited).subspan(0, top);
    absl::StrAppendFormat(&text, "Edited (%d): %s%s\n", diff.edited.size(),
                          Printable(absl::StrJoin(shown, "  ")),
                          shown.size() < diff.edited.size() ? "  ..." : "");
  }
  if (diff.changes.empty()) return text + "No word's behaviour changed.\n";

  absl::StrAppendFormat(&text, "\n%8s %12s %12s  %s\n", "change", "events in A",
                        "events in B", "word");
  for (const WordChange& word :
       absl::MakeConstSpan(diff.changes).subspan(0, top)) {
    absl::StrAppendFormat(&text, "%7.2f%% %11.2f%% %11.2f%%  %s",
                          100 * word.change, 100 * word.share_of_events[0],
                          100 * word.share_of_events[1], Printable(word.key));
    if (word.chains[0] != word.chains[1]) {
      absl::StrAppendFormat(&text, "    predicts %s in A, %s in B",
                            ChainText(word.chains[0]),
                            ChainText(word.chains[1]));
    }
    text += "\n";
  }
  return text;
}

absl::Status Run(const Flags& flags) {
  const auto first = profile::LoadProfile(flags.first);
  if (!first.ok()) return first.status();
  const auto second = profile::LoadProfile(flags.second);
  if (!second.ok()) return second.status();
  const ProfileDiff diff = trainer::Diff(*first, *second);
  const KnobDiff knobs = {FlagsFor(first->knobs, second->knobs),
                          FlagsFor(second->knobs, first->knobs)};
  return Print(flags.json ? Json(diff, knobs) : Text(flags, diff, knobs));
}

}  // namespace

void AddDiff(Command& root) {
  Command command =
      root.Subcommand("diff", "Compare two profiles",
                      "forthsight diff before.fsprofile after.fsprofile");
  Flags& flags = command.Keep<Flags>();
  command.Add("A", flags.first, "A profile").Required().ValueName("FILE");
  command.Add("B", flags.second, "Another").Required().ValueName("FILE");
  command.AddSwitch("--json", flags.json, "Print JSON, with every change");
  AddTopFlag(command, flags.top, "Words to list");
  command.OnRun([&flags] { return ExitCode(Run(flags)); });
}

}  // namespace forthsight::cli
