#include "trainer/builder.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "profile/profile.h"

namespace forthsight::trainer {
namespace {

using profile::Index;
using profile::NameId;
using profile::NameSuccessor;
using profile::SiteId;
using profile::SiteSuccessor;
using profile::Successor;
using profile::WordId;

template <typename Rows, typename KeyOf>
void SortBy(Rows& rows, KeyOf key_of) {
  std::sort(rows.begin(), rows.end(), [&](const auto& a, const auto& b) {
    return key_of(a) < key_of(b);
  });
}

// Sorts the rows, and gives the new index for each old one.
template <typename Row, typename KeyOf>
std::vector<uint32_t> Renumber(std::vector<Row>& rows, KeyOf key_of) {
  std::vector<uint32_t> order(rows.size());
  std::iota(order.begin(), order.end(), 0);
  SortBy(order, [&](uint32_t i) -> decltype(auto) { return key_of(rows[i]); });
  std::vector<uint32_t> new_index(rows.size());
  std::vector<Row> sorted;
  sorted.reserve(rows.size());
  for (const uint32_t i : order) {
    new_index[i] = sorted.size();
    sorted.push_back(std::move(rows[i]));
  }
  rows = std::move(sorted);
  return new_index;
}

template <typename Row>
void AddHeat(const Row& from, Row& to) {
  if constexpr (requires { from.folds; }) {
    for (int f = 0; f < profile::kFolds; ++f) to.folds[f] += from.folds[f];
  } else {
    to.heat += from.heat;
  }
}

// Sorts the rows, and sums those with the same key into one.
template <typename Rows, typename KeyOf>
void Coalesce(Rows& rows, KeyOf key_of) {
  SortBy(rows, key_of);
  size_t kept = 0;
  for (size_t i = 0; i < rows.size(); ++i) {
    if (kept > 0 && key_of(rows[kept - 1]) == key_of(rows[i])) {
      AddHeat(rows[i], rows[kept - 1]);
    } else {
      rows[kept++] = rows[i];
    }
  }
  rows.resize(kept);
}

auto Destination(const SiteSuccessor& s) {
  return std::tuple(s.word, s.site, s.step);
}

}  // namespace

void RankSuccessors(profile::Word& word) {
  std::erase_if(word.successors,
                [](const Successor& s) { return s.heat() == 0; });
  SortBy(word.successors,
         [](const Successor& s) { return std::pair(~s.heat(), s.word); });
  word.total = 0;
  for (const Successor& s : word.successors) word.total += s.heat();
}

WordId ProfileBuilder::AddWord(std::string_view key, uint64_t heat) {
  const auto [found, added] =
      word_ids_.try_emplace(std::string(key), profile_.words.size());
  if (added) profile_.words.emplace_back().key = key;
  profile_.words[found->second].heat += heat;
  return WordId{found->second};
}

void ProfileBuilder::AddTransition(WordId from, const Successor& to) {
  profile_.words[Index(from)].successors.push_back(to);
}

SiteId ProfileBuilder::AddSite(WordId definition, uint64_t body_hash,
                               uint32_t position, bool performed, WordId word) {
  const SiteKey key(definition, body_hash, position, performed, word);
  const auto [found, added] = site_ids_.try_emplace(key, sites_.size());
  if (added) sites_.emplace_back().key = key;
  return SiteId{found->second};
}

void ProfileBuilder::AddTransition(SiteId from, const SiteSuccessor& to) {
  sites_[Index(from)].successors.push_back(to);
}

void ProfileBuilder::AddEntries(SiteId site, uint64_t entries) {
  sites_[Index(site)].entries += entries;
}

void ProfileBuilder::AddHistory(SiteId from, uint64_t history,
                                const SiteSuccessor& to) {
  histories_.push_back({from, history, to});
}

NameId ProfileBuilder::AddName(std::string_view text, uint64_t heat) {
  const auto [found, added] =
      name_ids_.try_emplace(std::string(text), profile_.names.size());
  if (added) profile_.names.emplace_back().text = text;
  profile_.names[found->second].heat += heat;
  return NameId{found->second};
}

void ProfileBuilder::AddTransition(NameId from, const NameSuccessor& to) {
  profile_.names[Index(from)].successors.push_back(to);
}

profile::Profile ProfileBuilder::Build() && {
  BuildWords();
  BuildSites();
  BuildNames();
  BuildRuns();
  BuildHistories();
  return std::move(profile_);
}

WordId ProfileBuilder::Final(WordId word) const {
  return word == profile::kNoWord ? word : WordId{final_words_[Index(word)]};
}

SiteSuccessor ProfileBuilder::Final(SiteSuccessor successor) const {
  successor.word = Final(successor.word);
  if (successor.site != profile::kNoSite) {
    successor.site = SiteId{final_sites_[Index(successor.site)]};
  }
  return successor;
}

void ProfileBuilder::BuildWords() {
  final_words_ = Renumber(profile_.words, [](const profile::Word& word) {
    return std::string_view(word.key);
  });
  for (profile::Word& word : profile_.words) {
    for (Successor& s : word.successors) s.word = Final(s.word);
    Coalesce(word.successors, [](const Successor& s) { return s.word; });
    RankSuccessors(word);
  }
}

void ProfileBuilder::BuildSites() {
  for (PendingSite& site : sites_) {
    auto& [definition, body_hash, position, performed, word] = site.key;
    definition = Final(definition);
    word = Final(word);
  }
  final_sites_ = Renumber(
      sites_, [](const PendingSite& s) -> const SiteKey& { return s.key; });

  std::vector<profile::Definition>& definitions = profile_.definitions;
  profile_.sites.reserve(sites_.size());
  for (PendingSite& site : sites_) {
    const auto& [definition, body_hash, position, performed, word] = site.key;
    if (definitions.empty() || definitions.back().word != definition ||
        definitions.back().body_hash != body_hash) {
      definitions.push_back(
          {.word = definition,
           .body_hash = body_hash,
           .first_site = static_cast<uint32_t>(profile_.sites.size())});
    }
    definitions.back().entries += site.entries;
    ++definitions.back().site_count;

    for (SiteSuccessor& s : site.successors) s = Final(s);
    Coalesce(site.successors, Destination);
    SortBy(site.successors, [](const SiteSuccessor& s) {
      return std::pair(~s.heat, Destination(s));
    });
    profile_.sites.push_back({static_cast<uint32_t>(definitions.size() - 1),
                              position, performed, word,
                              std::move(site.successors)});
  }
}

void ProfileBuilder::BuildNames() {
  const std::vector<uint32_t> final_names = Renumber(
      profile_.names,
      [](const profile::Name& name) { return std::string_view(name.text); });
  for (profile::Name& name : profile_.names) {
    for (NameSuccessor& s : name.successors) {
      s.name = NameId{final_names[Index(s.name)]};
    }
    Coalesce(name.successors, [](const NameSuccessor& s) { return s.name; });
    SortBy(name.successors,
           [](const NameSuccessor& s) { return std::pair(~s.heat, s.name); });
  }
}

void ProfileBuilder::BuildRuns() {
  for (profile::Run& run : runs_) {
    for (WordId& word : run.words) word = Final(word);
  }
  Coalesce(runs_, [](const profile::Run& run) { return run.words; });
  profile_.runs = std::move(runs_);
}

void ProfileBuilder::BuildHistories() {
  if (histories_.empty()) return;
  using Key = std::pair<SiteId, decltype(Destination({}))>;
  absl::flat_hash_map<Key, uint32_t> ranks;
  for (uint32_t site = 0; site < profile_.sites.size(); ++site) {
    const auto& successors = profile_.sites[site].successors;
    for (uint32_t rank = 0; rank < successors.size(); ++rank) {
      ranks[Key(SiteId{site}, Destination(successors[rank]))] = rank;
    }
  }
  profile_.histories.reserve(histories_.size());
  for (const PendingHistory& pending : histories_) {
    const SiteId site{final_sites_[Index(pending.from)]};
    profile_.histories.push_back(
        {site, ranks[Key(site, Destination(Final(pending.to)))],
         pending.history, pending.to.heat});
  }
  Coalesce(profile_.histories, [](const profile::HistoryCount& count) {
    return std::tuple(count.site, count.history, count.successor);
  });
}

}  // namespace forthsight::trainer
