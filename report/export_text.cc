// The exports that are plain text: folded stacks, DOT and CSV.

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "profile/counters.h"
#include "report/export.h"
#include "report/text.h"

namespace forthsight::report {
namespace {

// The format has no escapes, so look-alikes stand in: a full-width semicolon,
// and a no-break space before what would be read as a count.
std::string FoldedName(const std::string& name) {
  std::string text = absl::StrReplaceAll(name, {{";", "\uff1b"}});
  const size_t last = text.find_last_not_of("0123456789.");
  if (last != std::string::npos && text[last] == ' ') {
    text.replace(last, 1, "\u00a0");
  }
  return text;
}

// Graphviz reads backslash escapes and HTML entities even in a plain string.
std::string DotString(const std::string& text) {
  return absl::StrCat(
      "\"",
      absl::StrReplaceAll(
          text,
          {{"\\", "\\\\"}, {"\"", "\\\""}, {"&", "&amp;"}, {"\n", "\\n"}}),
      "\"");
}

// Graphviz cannot lay out a node of any width.
std::string Shortened(const std::string& key) {
  constexpr size_t kMostBytes = 200;
  return Printable(key.substr(0, kMostBytes)) +
         (key.size() > kMostBytes ? "..." : "");
}

// A spreadsheet would take `+!` and `=` for formulas, and `2/`, `(1)` and
// `true` for values, quoted or not. After an apostrophe they stay text.
std::string CsvCell(const std::string& name) {
  const bool is_text =
      !absl::StrContains("=+-@'# ", name.front()) &&
      std::none_of(name.begin(), name.end(), absl::ascii_isdigit) &&
      !absl::EqualsIgnoreCase(name, "true") &&
      !absl::EqualsIgnoreCase(name, "false");
  return absl::StrCat(is_text ? "\"" : "\"'",
                      absl::StrReplaceAll(name, {{"\"", "\"\""}}), "\"");
}

}  // namespace

std::string ExportFolded(const Analysis& analysis) {
  std::vector<std::string> names;
  names.reserve(analysis.words.size());
  for (const WordSummary& word : analysis.words) {
    names.push_back(FoldedName(word.name));
  }
  std::vector<std::string> lines;
  for (NodeId id = 0; id < analysis.tree.nodes.size(); ++id) {
    const uint64_t self = analysis.tree.nodes[id].self.In(analysis.unit);
    if (self == 0) continue;
    std::string& line = lines.emplace_back();
    for (const WordId word : PathTo(analysis.tree, id)) {
      absl::StrAppend(&line, line.empty() ? "" : ";", names[word]);
    }
    absl::StrAppend(&line, " ", self, "\n");
  }
  std::sort(lines.begin(), lines.end());
  std::string text;
  for (const std::string& line : lines) text += line;
  return text;
}

std::string ExportDot(const Analysis& analysis, size_t top) {
  const bool calls = !analysis.trace.imported();
  const uint64_t whole = analysis.total().In(analysis.unit);
  const auto share = [&](const Cost& cost) {
    return profile::Share(cost.In(analysis.unit), whole);
  };
  const auto describe = [&](const Cost& cost) {
    return absl::StrCat(analysis.CostText(cost), " (",
                        Percent(cost.In(analysis.unit), whole), ")");
  };
  std::string title = absl::StrCat(
      Printable(analysis.trace.path()), ": cost in ", analysis.UnitName(),
      "; arrows count ", calls ? "calls" : "transitions");
  for (const std::string& caveat : analysis.Caveats()) title += "\n" + caveat;
  std::string text = absl::StrFormat(
      "digraph forthsight {\n"
      "  graph [label=%s, labelloc=t, fontname=Helvetica];\n"
      "  node [shape=box, style=\"rounded,filled\", fontname=Helvetica];\n"
      "  edge [color=gray40, fontname=Helvetica, fontsize=11];\n",
      DotString(title));

  const std::vector<WordId> ids =
      First(top, analysis.Definitions(Order::kTotal));
  std::vector<bool> shown(analysis.words.size());
  for (const WordId id : ids) {
    const WordSummary& word = analysis.words[id];
    shown[id] = true;
    std::string label = Shortened(word.definition.key) + "\n";
    if (calls)
      absl::StrAppend(&label, "self ", describe(word.self), "\ntotal ");
    absl::StrAppendFormat(&text,
                          "  w%d [label=%s, fillcolor=\"0.06 %.2f 1\"];\n", id,
                          DotString(label + describe(word.total)),
                          std::min(0.04 + 2 * share(word.self), 0.75));
  }
  for (const WordId id : ids) {
    const WordSummary& word = analysis.words[id];
    for (const Neighbour& to : calls ? word.callees : word.successors) {
      if (!shown[to.word]) continue;
      absl::StrAppendFormat(
          &text, "  w%d -> w%d [label=\" %s\", penwidth=%.1f];\n", id, to.word,
          Grouped(to.count), 1 + 4 * share(calls ? to.cost : Cost{to.count}));
    }
  }
  return text + "}\n";
}

std::string ExportCsv(const Analysis& analysis, size_t top) {
  const std::vector<WordId> all = analysis.Hottest();
  std::vector<std::string> cells;
  // Every word beyond the first `top` shares the last row and column.
  std::vector<size_t> indexes(analysis.words.size(), top);
  for (const WordId id : First(top, all)) {
    indexes[id] = cells.size();
    cells.push_back(CsvCell(analysis.words[id].name));
  }
  if (all.size() > top) cells.push_back(CsvCell("(other words)"));

  std::string text = "from/to";
  for (const std::string& cell : cells) absl::StrAppend(&text, ",", cell);
  for (size_t from = 0; from < cells.size(); ++from) {
    std::vector<uint64_t> row(cells.size());
    for (size_t i = from; i < (from == top ? all.size() : from + 1); ++i) {
      for (const Neighbour& to : analysis.words[all[i]].successors) {
        row[indexes[to.word]] += to.count;
      }
    }
    absl::StrAppend(&text, "\r\n", cells[from]);
    for (const uint64_t count : row) absl::StrAppend(&text, ",", count);
  }
  return text + "\r\n";
}

}  // namespace forthsight::report
