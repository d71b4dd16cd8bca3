#include "report/text.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "profile/counters.h"

namespace forthsight::report {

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
