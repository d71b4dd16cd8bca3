#include "jit/runtime/log.h"

#include <map>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "profile/printable.h"
#include "vm/vm.h"

namespace forthsight::jit {

std::string Log::Place(vm::SiteId site) const {
  const vm::SiteInfo& info = vm_.machine().info()[Index(site)];
  const vm::Word& word = vm_.dictionary()[vm_.code()[info.code].word];
  return profile::Printable(
      absl::StrCat(word.key, " (", vm_.input().Path(word.defined_at.source),
                   ":", info.line, ")"));
}

std::string Log::Title(vm::SiteId entry, EntryKind kind) const {
  constexpr const char* kKinds[] = {"", "a loop in ",
                                    "a primitive performed by "};
  return kKinds[static_cast<int>(kind)] + Place(entry);
}

void Log::Write(const std::string& text) const {
  fwrite(text.data(), 1, text.size(), options_.log);
}

void Log::Compiled(vm::SiteId entry, const Region& region,
                   std::span<const char> code) {
  if (options_.perf_map != nullptr) {
    absl::FPrintF(options_.perf_map, "%x %x %s\n",
                  reinterpret_cast<uintptr_t>(code.data()), code.size(),
                  Title(entry, region.kind));
    fflush(options_.perf_map);
  }
  if (options_.log == nullptr) return;
  std::string text = absl::StrCat("compiled ", Title(entry, region.kind), ": ",
                                  code.size(), " bytes\n");
  std::map<std::tuple<vm::SiteId, vm::WordId, std::string>, int> copies;
  for (const Region::Decision& decision : region.decisions) {
    ++copies[{decision.site, decision.word, decision.verdict}];
  }
  for (const auto& [decision, count] : copies) {
    const auto& [site, word, verdict] = decision;
    absl::StrAppend(&text, "  ", profile::Printable(vm_.dictionary()[word].key),
                    " in ", Place(site), " ", verdict,
                    count > 1 ? absl::StrCat(", ", count, " copies") : "",
                    "\n");
  }
  Write(text);
}

void Log::NotCompiled(vm::SiteId entry, EntryKind kind, std::string_view why) {
  if (options_.log == nullptr) return;
  Write(absl::StrCat("did not compile ", Title(entry, kind), ": ",
                     std::string(why), "\n"));
}

void Log::Discarded(vm::SiteId entry, EntryKind kind, vm::SiteId at,
                    Reason reason) {
  if (options_.log == nullptr) return;
  constexpr const char* kReasons[] = {
      "", "a path that was cold is used", "a hoisted stack check fails",
      "a quick address check fails", "an operand is unusual"};
  Write(absl::StrCat("discarded ", Title(entry, kind), ": ",
                     kReasons[static_cast<int>(reason)], " in ", Place(at),
                     "\n"));
}

void Log::Totals(const Statistics& statistics) {
  if (options_.log == nullptr) return;
  Write(absl::StrFormat(
      "compiled %d regions, %d bytes, in %.1f ms; they handed back to the "
      "interpreter %d times\n",
      statistics.regions, statistics.code_bytes,
      static_cast<double>(statistics.nanoseconds) / 1e6, statistics.exits));
}

}  // namespace forthsight::jit
