// The machine code that all compiled regions share: the ways in from C++, and
// the ways back.

#ifndef FORTHSIGHT_JIT_X64_STUBS_H_
#define FORTHSIGHT_JIT_X64_STUBS_H_

#include <cstdint>
#include <memory>

#include "jit/opt/allocate.h"
#include "vm/engine/machine.h"

namespace forthsight::jit {

class CodeSpace;

// Calls go through a gate, with its address in rax, so that the code behind it
// can be compiled late, and compiled again.
struct Gate {
  const void* code = nullptr;
  // For Stubs::push_then_next.
  vm::UCell operand = 0;
  const Gate* next = nullptr;
};

// An instruction that is left to C++.
struct SlowSite;

// The homes at an exit. The frame's cells follow it in memory.
struct SavedHomes {
  vm::UCell integers[kIntegerRegisters];
  vm::UCell floats[kFloatRegisters];

  vm::UCell At(Home home) const {
    const auto* cells = reinterpret_cast<const vm::UCell*>(this);
    const int start[] = {0, 0, kIntegerRegisters,
                         kIntegerRegisters + kFloatRegisters};
    return cells[start[home.kind] + home.index];
  }
};

// What compiled code asks of C++. The Machine is up to date during each, and
// each gives the gate to go on through, or null to hand back to the engine.
struct Helpers {
  void* runtime;
  const Gate* (*compile)(void* runtime, Gate* gate);
  const Gate* (*slow_step)(void* runtime, const SlowSite* site);
  const Gate* (*call_indirect)(void* runtime, vm::Cell token);
  // This always hands back. The top of the data stack is not in the Machine.
  void (*exit)(void* runtime, uint32_t exit, const SavedHomes* homes);
};

// The stubs' own variables.
struct HostStack {
  // Where the innermost entry from C++ began.
  uintptr_t entered_at = 0;
  // Compiled words do not call below this.
  uintptr_t limit = 0;
};

struct Stubs {
  // Gives whether the code returned. If not it has handed back, and all its
  // frames on the host's stack are gone.
  bool (*enter)(vm::Machine* machine, const Gate* gate);
  // Jumped to, with the exit's number in eax.
  const void* exit;
  // Called, with a SlowSite in rax.
  const void* slow_step;
  // Called, with a token that has no gate yet in rax.
  const void* call_indirect;

  // The code for gates.
  const void* compile;
  const void* push_then_next;

  // For a helper that has done all that the call was for.
  Gate just_return;
};

// Every member is null if the code could not be mapped.
Stubs MakeStubs(CodeSpace& space, const Helpers& helpers,
                HostStack& host_stack);

}  // namespace forthsight::jit

#endif  // FORTHSIGHT_JIT_X64_STUBS_H_
