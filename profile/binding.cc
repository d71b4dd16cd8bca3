#include "profile/binding.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "profile/history.h"
#include "profile/profile.h"

namespace forthsight::profile {

WordId Binding::BindWord(uint32_t word, std::string_view key) {
  if (word >= words_.size()) words_.resize(size_t{word} + 1);
  WordId id = profile_.FindWord(key);
  if (id != kNoWord && profile_.word(id).heat == 0) id = kNoWord;
  words_[word] = {id, OutcomeOfTarget(key)};
  return id;
}

bool Binding::BindCode(uint32_t first_site, uint32_t size, std::string_view key,
                       uint64_t body_hash) {
  sites_.resize(std::max(sites_.size(), size_t{first_site} + size), kNoSite);
  std::fill_n(sites_.begin() + first_site, size, kNoSite);
  const Definition* definition = profile_.FindDefinition(key, body_hash);
  if (definition == nullptr) return false;
  for (uint32_t i = 0; i < definition->site_count; ++i) {
    const SiteId id{definition->first_site + i};
    const Site& site = profile_.site(id);
    if (!site.performed && site.position < size) {
      sites_[first_site + site.position] = id;
    }
  }
  return true;
}

}  // namespace forthsight::profile
