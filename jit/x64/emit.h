// The last pass: write a function as x86-64 code.

#ifndef FORTHSIGHT_JIT_X64_EMIT_H_
#define FORTHSIGHT_JIT_X64_EMIT_H_

#include <cstdint>
#include <functional>
#include <span>

#include "jit/ir/ir.h"
#include "jit/opt/allocate.h"
#include "jit/x64/stubs.h"

namespace forthsight::jit {

class CodeSpace;

// What the code refers to outside itself.
struct Linkage {
  Stubs stubs;
  int64_t stack_cells;
  const HostStack* host_stack;
  // For each word, its gate for indirect calls, or null.
  const Gate* const* word_gates;
  std::function<const Gate*(vm::SiteId entry)> gate_at;
  std::function<const SlowSite*(vm::SiteId site)> slow_site;
  // Gives the number that the exit of this instruction is to report.
  std::function<uint32_t(const Value& instruction)> add_exit;
};

// Gives no code if it cannot be mapped.
std::span<const char> Emit(const Function& function,
                           const Allocation& allocation, const Linkage& linkage,
                           CodeSpace& space);

}  // namespace forthsight::jit

#endif  // FORTHSIGHT_JIT_X64_EMIT_H_
