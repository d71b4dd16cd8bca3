// Ties a host's words and sites (see event.h) to those of a profile. Words are
// matched by key, and sites by key, body hash and position, so an edit loses
// only the sites of the definitions that it changed.

#ifndef FORTHSIGHT_PROFILE_BINDING_H_
#define FORTHSIGHT_PROFILE_BINDING_H_

#include <cstdint>
#include <string_view>
#include <vector>

#include "profile/event.h"
#include "profile/profile.h"

namespace forthsight::profile {

class Binding {
 public:
  // The profile must outlive the binding.
  explicit Binding(const Profile& profile) : profile_(profile) {}

  // Each word must be bound before its first event. Binding a word or a site
  // again replaces what it was bound to.
  WordId BindWord(uint32_t word, std::string_view key);
  // Binds the `size` sites from `first_site`. Says whether the profile knows
  // this very definition.
  bool BindCode(uint32_t first_site, uint32_t size, std::string_view key,
                uint64_t body_hash);

  const Profile& profile() const { return profile_; }

  // kNoWord for a word that training never saw.
  WordId word(uint32_t word) const { return words_[word].id; }
  uint8_t target_outcome(uint32_t word) const { return words_[word].outcome; }

  // Both give kNoSite for what never ran in training.
  SiteId instruction(uint32_t site) const {
    return site < sites_.size() ? sites_[site] : kNoSite;
  }
  SiteId SiteOf(const Event& event) const {
    const SiteId own = instruction(event.site);
    return event.performed && own != kNoSite
               ? profile_.FindPerformed(own, word(event.word))
               : own;
  }

 private:
  struct BoundWord {
    WordId id = kNoWord;
    uint8_t outcome = 0;
  };

  const Profile& profile_;
  std::vector<BoundWord> words_;
  std::vector<SiteId> sites_;
};

}  // namespace forthsight::profile

#endif  // FORTHSIGHT_PROFILE_BINDING_H_
