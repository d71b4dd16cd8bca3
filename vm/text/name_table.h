// Numbers the distinct names, ignoring ASCII case. This is the hashed part of a
// plain lookup.

#ifndef FORTHSIGHT_VM_TEXT_NAME_TABLE_H_
#define FORTHSIGHT_VM_TEXT_NAME_TABLE_H_

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "vm/engine/cell.h"

namespace forthsight::vm {

enum class NameId : uint32_t {};
inline constexpr NameId kNoName{UINT32_MAX};

// Compares names as the dictionary does.
bool SameName(std::string_view a, std::string_view b);

// A name's first bytes in lower case, then its length, up to 16. It is made and
// compared without a branch, because the lengths of names follow no pattern.
struct NameKey {
  // Names up to this long are the same exactly if their keys are.
  static constexpr size_t kWholeBytes = 15;

  // Reads 16 bytes, however short the name is.
  static NameKey OfPadded(const char* name, size_t size) {
    using Bytes = int8_t __attribute__((vector_size(16)));
    static constexpr int8_t kMasks[32] = {-1, -1, -1, -1, -1, -1, -1, -1,
                                          -1, -1, -1, -1, -1, -1, -1};
    const size_t length = std::min(size, kWholeBytes + 1);
    const size_t kept = std::min(size, kWholeBytes);
    Bytes bytes;
    Bytes mask;
    std::memcpy(&bytes, name, sizeof bytes);
    std::memcpy(&mask, kMasks + kWholeBytes - kept, sizeof mask);
    bytes = (bytes | ((bytes >= 'A') & (bytes <= 'Z') & 0x20)) & mask;
    uint64_t halves[2];
    std::memcpy(halves, &bytes, sizeof halves);
    return {halves[0], halves[1] | uint64_t{length} << 56};
  }
  static NameKey Of(std::string_view name);

  // The high bits are the good ones.
  uint64_t Hash() const {
    return low * 0x9e37'79b9'7f4a'7c15 + high * 0xc2b2'ae3d'27d4'eb4f;
  }
  // Zero if the keys are the same.
  uint64_t Difference(const NameKey& other) const {
    return (low ^ other.low) | (high ^ other.high);
  }

  // The default is the key of no name.
  uint64_t low = UINT64_MAX;
  uint64_t high = 0;
};

class NameTable {
 public:
  struct alignas(32) Slot {
    NameKey key;
    NameId name = kNoName;
    // The dictionary keeps a name's only binding here, which settles most
    // lookups in one cache line.
    WordId word = kNoWord;
    WordListId list{0};
    bool has_more_bindings = false;
  };

  NameId Find(std::string_view name) const {
    return Probe(name, NameKey::Of(name)).name;
  }
  NameId Intern(std::string_view name);
  // In lower case.
  const std::string& Spelling(NameId name) const {
    return spellings_[Index(name)];
  }

  // The name's slot, or the empty one where it belongs.
  const Slot& Probe(std::string_view name, NameKey key) const {
    if (name.size() > NameKey::kWholeBytes) [[unlikely]] {
      return ProbeLong(name, key);
    }
    for (size_t index = key.Hash() >> shift_;; index = After(index)) {
      const Slot& slot = slots_[index];
      // One branch for "the same, or empty": numbers are looked up too.
      const uint64_t in_use = Index(slot.name) ^ Index(kNoName);
      if (std::min(slot.key.Difference(key), in_use) == 0) [[likely]] {
        return slot;
      }
    }
  }
  Slot& SlotOf(std::string_view name) {
    return slots_[&Probe(name, NameKey::Of(name)) - slots_.data()];
  }

 private:
  static constexpr int kInitialBits = 12;

  size_t After(size_t index) const { return (index + 1) & (slots_.size() - 1); }
  const Slot& ProbeLong(std::string_view name, NameKey key) const;

  std::vector<Slot> slots_ = std::vector<Slot>(size_t{1} << kInitialBits);
  int shift_ = 64 - kInitialBits;
  std::vector<std::string> spellings_;
};

}  // namespace forthsight::vm

#endif  // FORTHSIGHT_VM_TEXT_NAME_TABLE_H_
