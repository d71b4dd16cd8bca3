#include "report/word_search.h"

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "report/text.h"

namespace forthsight::report {
namespace {

std::string Unnumbered(const std::string& key) {
  return key.substr(0, key.rfind(" #"));
}

template <typename Test>
std::vector<uint32_t> Matches(const std::vector<std::string>& keys, Test test) {
  std::vector<uint32_t> matches;
  for (uint32_t i = 0; i < keys.size(); ++i) {
    if (test(keys[i])) matches.push_back(i);
  }
  return matches;
}

}  // namespace

absl::StatusOr<uint32_t> FindWord(const std::vector<std::string>& keys,
                                  const std::string& name,
                                  const std::string& path) {
  using Key = const std::string&;
  const std::string lower = absl::AsciiStrToLower(name);
  for (const std::vector<uint32_t>& matches :
       {Matches(keys, [&](Key key) { return key == name; }),
        Matches(keys, [&](Key key) { return Printable(key) == name; }),
        Matches(keys, [&](Key key) { return key == lower; }),
        Matches(keys, [&](Key key) { return Unnumbered(key) == lower; })}) {
    if (matches.size() == 1) return matches.front();
  }

  constexpr size_t kMostHints = 8;
  std::vector<std::string> hints;
  for (Key key : keys) {
    if (hints.size() < kMostHints &&
        absl::StrContains(absl::AsciiStrToLower(key), lower)) {
      hints.push_back(absl::StrCat("`", Printable(key), "`"));
    }
  }
  return absl::InvalidArgumentError(absl::StrCat(
      path, " has no word `", Printable(name), "`",
      hints.empty() ? "" : "; it has ", absl::StrJoin(hints, ", ")));
}

std::vector<uint32_t> Namesakes(const std::vector<std::string>& keys,
                                uint32_t index) {
  return Matches(keys, [&](const std::string& key) {
    return key != keys[index] && Unnumbered(key) == Unnumbered(keys[index]);
  });
}

}  // namespace forthsight::report
