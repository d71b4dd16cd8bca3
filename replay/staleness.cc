#include "replay/staleness.h"

#include <algorithm>
#include <cstddef>
#include <optional>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "profile/counters.h"
#include "profile/counters_output.h"
#include "profile/printable.h"

namespace forthsight::replay {
namespace {

// A warning needs more than this share of the events.
constexpr double kNotableShare = 0.1;
// Built-in words match in any program, so the share matched cannot tell a
// foreign profile. One is foreign if most of what it saw is not defined.
constexpr double kForeignShare = 0.5;
constexpr size_t kWordsNamed = 8;

void Rank(StaleWords& stale, uint64_t all_events) {
  std::stable_sort(stale.words.begin(), stale.words.end(),
                   [](const StaleWord& a, const StaleWord& b) {
                     return a.events > b.events;
                   });
  uint64_t events = 0;
  for (const StaleWord& word : stale.words) events += word.events;
  stale.share = profile::Share(events, all_events);
}

std::string Names(const StaleWords& stale) {
  const size_t named = std::min(stale.words.size(), kWordsNamed);
  std::string text;
  for (size_t i = 0; i < named; ++i) {
    absl::StrAppend(&text, i == 0 ? "`" : ", `",
                    profile::Printable(stale.words[i].key), "`");
  }
  if (named < stale.words.size()) {
    absl::StrAppend(&text, " and ", stale.words.size() - named, " more");
  }
  return text;
}

// What became of the definitions that one of the profile's words had. A merged
// profile can know several.
struct Fate {
  uint64_t events = 0;
  bool had_definition = false;
  bool defined = false;
  bool unchanged = false;
};

std::vector<Fate> FatesOf(const profile::Profile& profile, vm::Vm& vm) {
  std::vector<Fate> fates(profile.words.size());
  for (const profile::Definition& definition : profile.definitions) {
    Fate& fate = fates[Index(definition.word)];
    fate.had_definition = true;
    for (const profile::Site& site : profile.SitesOf(definition)) {
      if (!site.performed) fate.events += site.total();
    }
  }
  for (uint32_t id = 0; id < vm.dictionary().size(); ++id) {
    const vm::Word& word = vm.dictionary()[vm::WordId{id}];
    const profile::WordId known = profile.FindWord(word.key);
    if (known == profile::kNoWord) continue;
    Fate& fate = fates[Index(known)];
    fate.defined = true;
    fate.unchanged = word.code != vm::kNoCode &&
                     profile.FindDefinition(
                         word.key, vm.code()[word.code].body_hash) != nullptr;
  }
  return fates;
}

}  // namespace

Staleness MeasureStaleness(const profile::Profile& profile, vm::Vm& vm,
                           const Results& results) {
  Staleness staleness;
  for (uint32_t word = 0; word < results.unmatched.size(); ++word) {
    if (results.unmatched[word] == 0) continue;
    staleness.unmatched.words.push_back(
        {vm.dictionary()[vm::WordId{word}].key, results.unmatched[word]});
  }
  Rank(staleness.unmatched, results.counters.events);

  const std::vector<Fate> fates = FatesOf(profile, vm);
  uint64_t trained_events = 0;
  for (size_t word = 0; word < fates.size(); ++word) {
    const Fate& fate = fates[word];
    trained_events += fate.events;
    if (!fate.had_definition || fate.unchanged) continue;
    (fate.defined ? staleness.changed : staleness.missing)
        .words.push_back({profile.words[word].key, fate.events});
  }
  Rank(staleness.changed, trained_events);
  Rank(staleness.missing, trained_events);
  return staleness;
}

std::vector<std::string> StalenessWarnings(const Staleness& staleness) {
  const auto& [unmatched, changed, missing] = staleness;
  std::vector<std::string> warnings;
  if (missing.share > kForeignShare) {
    warnings.push_back(absl::StrFormat(
        "the profile seems to be for another program: %.1f%% of its events are "
        "in words that this run did not define: %s",
        100 * missing.share, Names(missing)));
  }
  if (unmatched.share > kNotableShare) {
    warnings.push_back(absl::StrFormat(
        "only %.1f%% of the events matched the profile; training never saw %s",
        100 * (1 - unmatched.share), Names(unmatched)));
  }
  if (changed.share > kNotableShare) {
    warnings.push_back(absl::StrFormat(
        "%.1f%% of the profile's events are in words that have changed since "
        "training, and so have lost their sites: %s",
        100 * changed.share, Names(changed)));
  }
  return warnings;
}

}  // namespace forthsight::replay
