#include "vm/name_table.h"

#include <cstring>

#include "absl/strings/ascii.h"

namespace forthsight::vm {
namespace {

template <typename T>
uint64_t Read(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

// Lower-cases eight bytes at once.
uint64_t Fold(uint64_t bytes) {
  constexpr uint64_t kOnes = 0x0101'0101'0101'0101;
  const uint64_t low = bytes & 0x7f * kOnes;
  const uint64_t upper = (low + (0x80 - 'A') * kOnes) &
                         ~(low + (0x7f - 'Z') * kOnes) & ~bytes & 0x80 * kOnes;
  return bytes | upper >> 2;
}

// With the length, this tells apart all names of up to eight bytes.
uint64_t Head(std::string_view name) {
  const char* text = name.data();
  const size_t size = name.size();
  if (size >= 8) return Fold(Read<uint64_t>(text));
  if (size >= 4) {
    return Fold(Read<uint32_t>(text) | Read<uint32_t>(text + size - 4) << 32);
  }
  if (size == 0) return 0;
  return Fold(Read<uint8_t>(text) | Read<uint8_t>(text + size / 2) << 8 |
              Read<uint8_t>(text + size - 1) << 16);
}

// The eight bytes at `offset`, or the last eight if fewer are left.
uint64_t Chunk(std::string_view name, size_t offset) {
  return Fold(Read<uint64_t>(name.data() + std::min(offset, name.size() - 8)));
}

uint64_t Mix(uint64_t hash) {
  const auto product = static_cast<__uint128_t>(hash) * 0x9e37'79b9'7f4a'7c15;
  return static_cast<uint64_t>(product ^ product >> 64);
}

bool SameTail(std::string_view a, std::string_view b) {
  for (size_t offset = 8; offset < a.size(); offset += 8) {
    if (Chunk(a, offset) != Chunk(b, offset)) return false;
  }
  return true;
}

}  // namespace

size_t NameTable::Probe(std::string_view name) const {
  const uint64_t head = Head(name);
  uint64_t hash = Mix(head + name.size());
  for (size_t offset = 8; offset < name.size(); offset += 8) {
    hash = Mix(hash ^ Chunk(name, offset));
  }
  for (;; ++hash) {
    const size_t index = hash & (slots_.size() - 1);
    const Slot& slot = slots_[index];
    if (slot.name == kNoName ||
        (slot.head == head && slot.length == name.size() &&
         (name.size() <= 8 || SameTail(name, Spelling(slot.name))))) {
      return index;
    }
  }
}

NameId NameTable::Find(std::string_view name) const {
  return slots_[Probe(name)].name;
}

NameId NameTable::Intern(std::string_view name) {
  if (spellings_.size() * 2 >= slots_.size()) {
    std::vector<Slot> old(slots_.size() * 4);
    old.swap(slots_);
    for (const Slot& slot : old) {
      if (slot.name != kNoName) slots_[Probe(Spelling(slot.name))] = slot;
    }
  }
  Slot& slot = slots_[Probe(name)];
  if (slot.name == kNoName) {
    slot = {Head(name), static_cast<uint32_t>(name.size()),
            static_cast<NameId>(spellings_.size())};
    absl::AsciiStrToLower(&spellings_.emplace_back(name));
  }
  return slot.name;
}

}  // namespace forthsight::vm
