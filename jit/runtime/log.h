// Tells people, and perf, what has been compiled.

#ifndef FORTHSIGHT_JIT_RUNTIME_LOG_H_
#define FORTHSIGHT_JIT_RUNTIME_LOG_H_

#include <span>
#include <string>
#include <string_view>

#include "jit/frontend/region.h"
#include "jit/jit.h"

namespace forthsight::jit {

class Log {
 public:
  Log(vm::Vm& vm, const Options& options) : vm_(vm), options_(options) {}

  void Compiled(vm::SiteId entry, const Region& region,
                std::span<const char> code, double trained_events);
  void Stub(std::string_view name, std::span<const char> code);
  // Prints the function, if it is of the word that was asked for.
  void Dump(vm::SiteId entry, EntryKind kind, std::string_view stage,
            const Function& function);
  void ExplainEmptyDump() const;
  void NotCompiled(vm::SiteId entry, EntryKind kind, std::string_view why);
  void Discarded(vm::SiteId entry, EntryKind kind, vm::SiteId at,
                 Reason reason);
  void Rested(vm::SiteId entry, EntryKind kind, bool hands_back);
  void Totals(const Statistics& statistics);

 private:
  std::string Place(vm::SiteId site) const;
  std::string Title(vm::SiteId entry, EntryKind kind) const;
  bool IsDumped(vm::WordId word) const;
  void Map(std::span<const char> code, const std::string& name) const;
  void Write(const std::string& text) const;

  vm::Vm& vm_;
  const Options options_;
  bool dumped_ = false;
};

}  // namespace forthsight::jit

#endif  // FORTHSIGHT_JIT_RUNTIME_LOG_H_
