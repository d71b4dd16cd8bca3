#include "profile/profile.h"

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <tuple>
#include <utility>

#include "absl/types/span.h"

namespace forthsight::profile {
namespace {

// The first row whose key is `wanted`, or null. Rows are in order of key.
template <typename Rows, typename Key, typename KeyOf>
auto Search(const Rows& rows, const Key& wanted, KeyOf key_of)
    -> decltype(&rows[0]) {
  const auto found = std::partition_point(
      rows.begin(), rows.end(),
      [&](const auto& row) { return key_of(row) < wanted; });
  return found != rows.end() && key_of(*found) == wanted ? &*found : nullptr;
}

template <typename Id, typename Row>
Id IdOf(const Row* row, const Row* first) {
  return static_cast<Id>(row == nullptr ? UINT32_MAX : row - first);
}

}  // namespace

uint64_t Site::total() const {
  uint64_t total = 0;
  for (const SiteSuccessor& successor : successors) total += successor.heat;
  return total;
}

WordId Profile::FindWord(std::string_view key) const {
  const auto key_of = [](const Word& w) { return std::string_view(w.key); };
  return IdOf<WordId>(Search(words, key, key_of), words.data());
}

NameId Profile::FindName(std::string_view text) const {
  const auto key_of = [](const Name& n) { return std::string_view(n.text); };
  return IdOf<NameId>(Search(names, text, key_of), names.data());
}

const Definition* Profile::FindDefinition(std::string_view key,
                                          uint64_t body_hash) const {
  return Search(
      definitions, std::pair(FindWord(key), body_hash),
      [](const Definition& d) { return std::pair(d.word, d.body_hash); });
}

SiteId Profile::FindInstruction(const Definition& definition,
                                uint32_t position) const {
  const Site* found =
      Search(SitesOf(definition), std::pair(position, false),
             [](const Site& s) { return std::pair(s.position, s.performed); });
  return IdOf<SiteId>(found, sites.data());
}

SiteId Profile::FindPerformed(SiteId instruction, WordId target) const {
  const Site& own = site(instruction);
  const Site* found =
      Search(SitesOf(definitions[own.definition]),
             std::tuple(own.position, true, target), [](const Site& s) {
               return std::tuple(s.position, s.performed, s.word);
             });
  return IdOf<SiteId>(found, sites.data());
}

uint64_t Profile::events() const {
  uint64_t events = 0;
  for (const Word& word : words) events += word.heat;
  return events;
}

uint64_t Profile::transitions() const {
  uint64_t transitions = 0;
  for (const Word& word : words) transitions += word.total;
  return transitions;
}

}  // namespace forthsight::profile
