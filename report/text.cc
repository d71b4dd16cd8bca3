#include "report/text.h"

#include <algorithm>
#include <cwchar>
#include <locale>

#include "absl/strings/str_format.h"
#include "profile/counters.h"

namespace forthsight::report {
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

std::string PrintableLine(std::string_view line) {
  constexpr size_t kTabStop = 8;
  std::string text;
  size_t width = 0;
  for (size_t tab; (tab = line.find('\t')) != std::string_view::npos;) {
    const std::string piece = Printable(line.substr(0, tab));
    width += Width(piece);
    const size_t spaces = kTabStop - width % kTabStop;
    text.append(piece).append(spaces, ' ');
    width += spaces;
    line.remove_prefix(tab + 1);
  }
  return text + Printable(line);
}

size_t Width(std::string_view text) {
  return std::count_if(text.begin(), text.end(),
                       [](char byte) { return (byte & 0xc0) != 0x80; });
}

std::string Grouped(uint64_t count) {
  std::string digits = std::to_string(count);
  for (size_t end = digits.size(); end > 3; end -= 3) {
    digits.insert(end - 3, ",");
  }
  return digits;
}

std::string Percent(uint64_t part, uint64_t whole) {
  return absl::StrFormat("%.1f%%", 100 * profile::Share(part, whole));
}

}  // namespace forthsight::report
