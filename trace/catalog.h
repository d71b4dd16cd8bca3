// Gives the VM's words, code, sources and names their numbers in a trace, and
// keeps their definitions until they are written. Sites keep the VM's numbers.

#ifndef FORTHSIGHT_TRACE_CATALOG_H_
#define FORTHSIGHT_TRACE_CATALOG_H_

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "trace/program.h"
#include "trace/trace_writer.h"
#include "vm/text/name_table.h"
#include "vm/vm.h"

namespace forthsight::trace {

class Catalog {
 public:
  explicit Catalog(vm::Vm& vm) : vm_(vm) {}

  void AddSource(vm::SourceId source, std::string_view path);
  // Source text is only for people, so text that would fill the trace is left
  // out rather than allowed to end the recording.
  void AddLine(vm::SourceId source, uint32_t line, std::string_view text);
  void AddWord(vm::WordId word);
  void AddCode(vm::CodeId code);
  // From now on, TargetOf() stands for the word's present action.
  void NoteAction(vm::WordId word);

  TargetId TargetOf(vm::WordId word) {
    KnownWord& known = words_[vm::Index(word)];
    return known.target != kNone ? known.target : AddTarget(known);
  }
  // Numbers are looked up too, and there is no end to them. Once there are many
  // names that no word has, a further one gives kNone.
  NameId NameOf(std::string_view name);

  // Roughly, for what has not been taken.
  size_t pending_bytes() const { return pending_bytes_; }
  Definitions Take();

 private:
  struct KnownWord {
    Target action;
    TargetId target = kNone;  // Given when it is first performed.
  };
  struct KnownSource {
    SourceId id = 0;
    uint32_t last_line = 0;
  };

  KnownWord& Known(vm::WordId word);
  KnownSource& Known(vm::SourceId source);
  TargetId AddTarget(KnownWord& known);
  Target Describe(vm::WordId word, vm::Action action);

  vm::Vm& vm_;
  std::vector<KnownWord> words_;      // By the VM's number.
  std::vector<KnownSource> sources_;  // The same.
  absl::flat_hash_map<std::tuple<WordId, Flow, SiteId>, TargetId> targets_;
  vm::NameTable names_;
  vm::WordId catch_ = vm::kNoWord;
  uint32_t word_count_ = 0;
  uint32_t source_count_ = 0;
  uint32_t name_count_ = 0;
  uint32_t unknown_name_count_ = 0;
  size_t line_count_ = 0;
  size_t line_bytes_ = 0;
  Definitions pending_;
  size_t pending_bytes_ = 0;
};

}  // namespace forthsight::trace

#endif  // FORTHSIGHT_TRACE_CATALOG_H_
