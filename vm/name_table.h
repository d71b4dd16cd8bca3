// Numbers the distinct names, ignoring ASCII case. This is the hashed part of a
// plain lookup.

#ifndef FORTHSIGHT_VM_NAME_TABLE_H_
#define FORTHSIGHT_VM_NAME_TABLE_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace forthsight::vm {

enum class NameId : uint32_t {};
inline constexpr NameId kNoName{UINT32_MAX};

class NameTable {
 public:
  NameTable() : slots_(4096) {}

  NameId Find(std::string_view name) const;
  NameId Intern(std::string_view name);
  // In lower case.
  const std::string& Spelling(NameId name) const {
    return spellings_[static_cast<uint32_t>(name)];
  }

 private:
  // A name's first eight bytes, folded, and its length settle most comparisons.
  struct Slot {
    uint64_t head = 0;
    uint32_t length = 0;
    NameId name = kNoName;
  };

  // The name's slot, or the empty one where it belongs.
  size_t Probe(std::string_view name) const;

  std::vector<Slot> slots_;
  std::vector<std::string> spellings_;
};

}  // namespace forthsight::vm

#endif  // FORTHSIGHT_VM_NAME_TABLE_H_
