// Telling which name a mistyped one was meant to be.

#ifndef FORTHSIGHT_VM_TEXT_NEAR_NAME_H_
#define FORTHSIGHT_VM_TEXT_NEAR_NAME_H_

#include <string_view>

#include "absl/strings/ascii.h"

namespace forthsight::vm {

// How far from a name a suggestion is still of use.
inline int MostEdits(std::string_view name) {
  return name.size() < 3 ? 0 : name.size() < 6 ? 1 : 2;
}

// Whether at most `edits` insertions, deletions, changes or swaps lie between.
inline bool Near(std::string_view a, std::string_view b, int edits) {
  const auto same = [](char x, char y) {
    return absl::ascii_tolower(x) == absl::ascii_tolower(y);
  };
  while (!a.empty() && !b.empty() && same(a[0], b[0])) {
    a.remove_prefix(1);
    b.remove_prefix(1);
  }
  if (a.empty() || b.empty()) return std::ssize(a) + std::ssize(b) <= edits;
  if (edits-- == 0) return false;
  const bool swapped =
      a.size() > 1 && b.size() > 1 && same(a[0], b[1]) && same(a[1], b[0]);
  return Near(a.substr(1), b, edits) || Near(a, b.substr(1), edits) ||
         Near(a.substr(1), b.substr(1), edits) ||
         (swapped && Near(a.substr(2), b.substr(2), edits));
}

}  // namespace forthsight::vm

#endif  // FORTHSIGHT_VM_TEXT_NEAR_NAME_H_
