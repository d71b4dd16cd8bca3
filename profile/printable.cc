#include "profile/printable.h"

#include <cwchar>
#include <locale>

#include "absl/strings/str_format.h"

namespace forthsight::profile {
namespace {

bool IsSafe(char32_t c) {
  const auto within = [c](char32_t low, char32_t high) {
    return c >= low && c <= high;
  };
  const bool control = c < 0x20 || within(0x7f, 0x9f);
  const bool layout = within(0x200e, 0x200f) || within(0x2028, 0x202e) ||
                      within(0x2066, 0x2069);
  return !control && !layout && !within(0xd800, 0xdfff) &&
         !within(0xfffe, 0xffff);
}

}  // namespace

std::string Printable(std::string_view bytes) {
  const auto& utf8 =
      std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(
          std::locale::classic());
  const std::u8string input(bytes.begin(), bytes.end());
  const char8_t* const end = input.data() + input.size();
  std::string text;
  for (const char8_t* at = input.data(); at != end;) {
    std::mbstate_t state = {};
    const char8_t* next = at;
    char32_t character = 0;
    char32_t* decoded = nullptr;
    utf8.in(state, at, end, next, &character, &character + 1, decoded);
    if (IsSafe(character)) {
      text.append(at, next);
      at = next;
    } else {
      absl::StrAppendFormat(&text, "\\x%02x", static_cast<int>(*at++));
    }
  }
  return text;
}

}  // namespace forthsight::profile
