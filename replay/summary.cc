#include "replay/summary.h"

#include <nlohmann/json.hpp>

#include "absl/strings/str_format.h"
#include "profile/counters_output.h"

namespace forthsight::replay {
namespace {

using Json = nlohmann::ordered_json;

Json StaleJson(const StaleWords& stale) {
  Json words = Json::array();
  for (const StaleWord& word : stale.words) {
    words.push_back({{"key", word.key}, {"events", word.events}});
  }
  return words;
}

void AppendAid(const char* aid, uint64_t hits, uint64_t misses,
               std::string& text) {
  if (hits + misses == 0) return;
  absl::StrAppendFormat(&text, "  %-15s %13d hits %13d misses %8.2f%%\n", aid,
                        hits, misses,
                        100 * profile::Share(hits, hits + misses));
}

}  // namespace

std::string SummaryText(const profile::Profile& profile, const Summary& summary,
                        int top) {
  std::string text =
      CountersText(profile, summary.predictor, summary.results.counters, top);
  if (const auto& lookups = summary.lookups) {
    absl::StrAppendFormat(&text, "\nName lookups: %d\n", lookups->lookups);
    AppendAid("pipelining", lookups->pipelining_hits,
              lookups->pipelining_misses, text);
    AppendAid("hot-words cache", lookups->cache_hits, lookups->cache_misses,
              text);
  }
  if (const auto& adaptive = summary.results.adaptive) {
    absl::StrAppendFormat(
        &text, "\nAdaptive: %d predictions withheld; stops: %d, restarts: %d\n",
        adaptive->withheld, adaptive->stops, adaptive->restarts);
  }
  return text;
}

std::string SummaryJson(const profile::Profile& profile,
                        const Summary& summary) {
  Json json =
      CountersJson(profile, summary.predictor, summary.results.counters);
  json["stale"]["unmatched"] = StaleJson(summary.staleness.unmatched);
  json["stale"]["changed"] = StaleJson(summary.staleness.changed);
  json["stale"]["missing"] = StaleJson(summary.staleness.missing);
  if (const auto& adaptive = summary.results.adaptive) {
    json["adaptive"] = {{"withheld", adaptive->withheld},
                        {"stops", adaptive->stops},
                        {"restarts", adaptive->restarts}};
  }
  if (const auto& lookups = summary.lookups) {
    Json& entry = json["lookups"];
    entry["total"] = lookups->lookups;
    entry["pipelining"] = {{"hits", lookups->pipelining_hits},
                           {"misses", lookups->pipelining_misses}};
    entry["cache"] = {{"hits", lookups->cache_hits},
                      {"misses", lookups->cache_misses}};
  }
  return profile::JsonText(json);
}

}  // namespace forthsight::replay
