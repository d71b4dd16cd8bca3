#include "report/table.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "report/text.h"

namespace forthsight::report {
namespace {

constexpr char kBold[] = "1";
constexpr char kDim[] = "2";
constexpr char kYellow[] = "33";
constexpr char kCyan[] = "36";

// One very long cell sticks out, and does not widen all the other rows.
constexpr size_t kMaxColumnWidth = 60;

const char* StyleOf(Look look) {
  if (look == Look::kName) return kCyan;
  if (look == Look::kShare) return kBold;
  return look == Look::kQuiet ? kDim : nullptr;
}

}  // namespace

std::string Screen::Paint(const std::string& text, const char* style) const {
  if (!color_ || style == nullptr || text.empty()) return text;
  return absl::StrCat("\033[", style, "m", text, "\033[0m");
}

void Screen::AddHeading(const std::string& text) {
  if (!text_.empty()) text_ += '\n';
  AddLine(Paint(text, kBold));
}

void Screen::AddLine(const std::string& text) {
  absl::StrAppend(&text_, text, "\n");
}

void Screen::AddWarning(const std::string& text) {
  AddLine(Paint(text, kYellow));
}

void Screen::AddTable(const Table& table) {
  if (table.rows.empty()) return;
  std::vector<size_t> widths(table.columns.size());
  std::vector<std::string> headings;
  for (size_t i = 0; i < widths.size(); ++i) {
    headings.push_back(table.columns[i].heading);
    for (const std::vector<std::string>& row : table.rows) {
      widths[i] = std::max(widths[i], Width(row[i]));
    }
    if (widths[i] == 0) continue;
    widths[i] =
        std::min(std::max(widths[i], Width(headings[i])), kMaxColumnWidth);
  }

  const auto add_row = [&](const std::vector<std::string>& cells, bool head) {
    std::string line;
    for (size_t i = 0; i < widths.size(); ++i) {
      if (widths[i] == 0) continue;
      const Look look = table.columns[i].look;
      const std::string cell = Paint(cells[i], head ? kDim : StyleOf(look));
      const std::string gap(widths[i] - std::min(widths[i], Width(cells[i])),
                            ' ');
      const bool right = look == Look::kNumber || look == Look::kShare;
      absl::StrAppend(&line, "  ", right ? gap : cell, right ? cell : gap);
    }
    absl::StripTrailingAsciiWhitespace(&line);
    if (!line.empty()) AddLine(line);
  };
  AddHeading(table.title);
  add_row(headings, true);
  for (const std::vector<std::string>& row : table.rows) add_row(row, false);
  if (table.all_rows > table.rows.size()) {
    AddLine(Paint(
        absl::StrCat("  and ", Grouped(table.all_rows - table.rows.size()),
                     " more"),
        kDim));
  }
}

}  // namespace forthsight::report
