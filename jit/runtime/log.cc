#include "jit/runtime/log.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "jit/frontend/names.h"
#include "profile/printable.h"
#include "vm/vm.h"

namespace forthsight::jit {

namespace {

const char* Explain(Reason reason) {
  switch (reason) {
    case Reason::kExpected:
      break;
    case Reason::kColdPath:
      return "a path that was cold is used";
    case Reason::kStackCheck:
      return "a hoisted stack check fails";
    case Reason::kAddressCheck:
      return "a quick address check fails";
    case Reason::kUnusualOperand:
      return "an operand is unusual";
    case Reason::kDeclined:
      return "a built-in's usual case does not apply";
    case Reason::kHoistedCheck:
      return "a check that was taken out of a loop fails";
    case Reason::kLongLoop:
      return "a loop has very many rounds";
    case Reason::kOtherTarget:
      return "an indirect call has another target";
  }
  return "it keeps handing back";
}

std::string Fact(double count, double of) {
  return of > 0 ? absl::StrFormat("[%.0f of %.0f in training] ", count, of)
                : absl::StrFormat("[%.0f in training] ", count);
}

}  // namespace

std::string Log::Place(vm::SiteId site) const {
  const vm::SiteInfo& info = vm_.machine().info()[Index(site)];
  const vm::Word& word = vm_.dictionary()[vm_.code()[info.code].word];
  if (word.built_in) return word.key;
  return profile::Printable(
      absl::StrCat(word.key, " (", vm_.input().Path(word.defined_at.source),
                   ":", info.line, ")"));
}

std::string Log::Title(vm::SiteId entry, EntryKind kind) const {
  switch (kind) {
    case EntryKind::kWord:
      break;
    case EntryKind::kLoop:
      return "a loop in " + Place(entry);
    case EntryKind::kPrimitive:
      return "a primitive performed by " + Place(entry);
    case EntryKind::kFamily:
      return "the words that are like " + Place(entry);
  }
  return Place(entry);
}

void Log::Map(std::span<const char> code, const std::string& name) const {
  if (options_.perf_map == nullptr) return;
  absl::FPrintF(options_.perf_map, "%x %x %s\n",
                reinterpret_cast<uintptr_t>(code.data()), code.size(), name);
  fflush(options_.perf_map);
}

void Log::Stub(std::string_view name, std::span<const char> code) {
  Map(code, "forthsight stub: " + std::string(name));
}

bool Log::IsDumped(vm::WordId word) const {
  return absl::EqualsIgnoreCase(vm_.dictionary()[word].name,
                                options_.dump_word) ||
         absl::EqualsIgnoreCase(vm_.dictionary()[word].key, options_.dump_word);
}

void Log::Dump(vm::SiteId entry, EntryKind kind, std::string_view stage,
               const Function& function) {
  if (options_.dump == nullptr || kind == EntryKind::kPrimitive ||
      !IsDumped(vm_.code()[vm_.machine().info()[Index(entry)].code].word)) {
    return;
  }
  dumped_ = true;
  absl::FPrintF(options_.dump, "%s, %s:\n%s\n", Title(entry, kind),
                std::string(stage), Print(function, NamesIn(vm_)));
}

void Log::ExplainEmptyDump() const {
  if (options_.dump == nullptr || dumped_) return;
  bool defined = false;
  for (uint32_t code = 0; code < vm_.code().size(); ++code) {
    defined = defined || IsDumped(vm_.code()[vm::CodeId{code}].word);
  }
  absl::FPrintF(options_.dump, "There is no IR of %s: %s.\n",
                profile::Printable(options_.dump_word),
                defined
                    ? "it was not compiled by itself; --compile-log says why"
                    : "no colon definition has that name");
}

void Log::Write(const std::string& text) const {
  fwrite(text.data(), 1, text.size(), options_.log);
}

void Log::Compiled(vm::SiteId entry, const Region& region,
                   std::span<const char> code, double trained_events) {
  if (options_.perf_map != nullptr) Map(code, Title(entry, region.kind));
  if (options_.log == nullptr) return;
  std::string text = absl::StrCat("compiled ", Title(entry, region.kind), ": ",
                                  code.size(), " bytes");
  if (trained_events > 0)
    absl::StrAppendFormat(&text, " [%.0f events in training]", trained_events);
  text += "\n";
  struct Copies {
    int number = 0;
    Region::Decision first{};
    double most = 0;
  };
  std::map<std::tuple<vm::SiteId, vm::WordId, std::string>, Copies> all;
  for (const Region::Decision& decision : region.decisions) {
    Copies& copies = all[{decision.site, decision.word, decision.verdict}];
    if (copies.number++ == 0) copies.first = decision;
    copies.most = std::max(copies.most, decision.count.value_or(0));
  }
  for (const auto& [key, copies] : all) {
    const Region::Decision& decision = copies.first;
    absl::StrAppend(
        &text, "  ",
        decision.word == vm::kNoWord
            ? "a loop"
            : profile::Printable(vm_.dictionary()[decision.word].key),
        " in ", Place(decision.site), " ");
    if (decision.count) text += Fact(copies.most, decision.of);
    absl::StrAppend(
        &text, decision.verdict,
        copies.number > 1 ? absl::StrCat(", ", copies.number, " copies") : "",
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
  Write(absl::StrCat("discarded ", Title(entry, kind), ": ", Explain(reason),
                     " in ", Place(at), "\n"));
}

void Log::Rested(vm::SiteId entry, EntryKind kind, bool hands_back) {
  if (options_.log == nullptr) return;
  Write(absl::StrCat("left ", Title(entry, kind),
                     " to the interpreter for a while: it keeps ",
                     hands_back ? "handing back" : "returning", " at once\n"));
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
