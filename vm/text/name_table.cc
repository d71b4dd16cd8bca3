#include "vm/text/name_table.h"

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"

namespace forthsight::vm {

bool SameName(std::string_view a, std::string_view b) {
  return absl::EqualsIgnoreCase({a.data(), a.size()}, {b.data(), b.size()});
}

NameKey NameKey::Of(std::string_view name) {
  char padded[sizeof(NameKey)] = {};
  std::copy_n(name.begin(), std::min(name.size(), kWholeBytes), padded);
  return OfPadded(padded, name.size());
}

const NameTable::Slot& NameTable::ProbeLong(std::string_view name,
                                            NameKey key) const {
  constexpr size_t kStep = NameKey::kWholeBytes;
  uint64_t hash = key.Hash();
  for (size_t offset = kStep; offset < name.size(); offset += kStep) {
    NameKey part = NameKey::Of(name.substr(offset));
    part.low ^= hash ^ hash >> 32;
    hash = part.Hash();
  }
  for (size_t index = hash >> shift_;; index = After(index)) {
    const Slot& slot = slots_[index];
    if (slot.name == kNoName || (slot.key.Difference(key) == 0 &&
                                 SameName(name, Spelling(slot.name)))) {
      return slot;
    }
  }
}

NameId NameTable::Intern(std::string_view name) {
  // A second probe is a mispredicted branch, so the table is kept sparse.
  if (spellings_.size() * 4 >= slots_.size()) {
    std::vector<Slot> old(slots_.size() * 2);
    old.swap(slots_);
    --shift_;
    for (const Slot& slot : old) {
      if (slot.name != kNoName) SlotOf(Spelling(slot.name)) = slot;
    }
  }
  Slot& slot = SlotOf(name);
  if (slot.name == kNoName) {
    absl::AsciiStrToLower(&spellings_.emplace_back(name));
    slot = {NameKey::Of(name), static_cast<NameId>(spellings_.size() - 1)};
  }
  return slot.name;
}

}  // namespace forthsight::vm
