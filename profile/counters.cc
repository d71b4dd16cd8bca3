#include "profile/counters.h"

#include <cstddef>

#include "profile/knobs.h"
#include "profile/q48.h"

namespace forthsight::profile {

Tally& Tally::operator+=(const Tally& other) {
  attempts += other.attempts;
  hits += other.hits;
  return *this;
}

Q48 LinkCounters::Saved(const Knobs& knobs) const {
  return Q48::FromInteger(Wide{credited} * knobs.hit_saving);
}

Q48 LinkCounters::Cost(const Knobs& knobs) const {
  Wide misses = 0;
  for (const Tally& tally : by_distance) misses += tally.misses();
  return Q48::FromInteger(misses * knobs.misprediction_cost);
}

LinkCounters& LinkCounters::operator+=(const LinkCounters& other) {
  for (int k = 0; k < kMaxDepth; ++k) by_distance[k] += other.by_distance[k];
  credited += other.credited;
  return *this;
}

LinkCounters Counters::Total() const {
  LinkCounters total;
  for (const LinkCounters& word : words) total += word;
  return total;
}

Counters& Counters::operator+=(const Counters& other) {
  events += other.events;
  unmatched_events += other.unmatched_events;
  transitions += other.transitions;
  decisions += other.decisions;
  on_decisions += other.on_decisions;
  for (size_t i = 0; i < words.size(); ++i) words[i] += other.words[i];
  return *this;
}

}  // namespace forthsight::profile
