// How compiled code finds the code that it calls.

#ifndef FORTHSIGHT_JIT_IR_GATE_H_
#define FORTHSIGHT_JIT_IR_GATE_H_

#include <array>

#include "jit/ir/ir.h"

namespace forthsight::jit {

// Calls go through a gate, so that the code behind it can be compiled late, and
// compiled again.
struct Gate {
  // For callers that pass one item in a register, two, and so on.
  std::array<const void*, kMostItemsPassed> code{};
  // For Stubs::push_then_next and Stubs::land. For a family's gate that a
  // helper gives, the word that is called.
  vm::UCell operand = 0;
  const Gate* next = nullptr;
};

// A row of the table, by word, that indirect calls go by.
struct WordGate {
  // Null until a helper has been asked.
  const Gate* gate;
  // For a word of a family, which so need not wait for its instructions.
  vm::UCell first_number;
};

}  // namespace forthsight::jit

#endif  // FORTHSIGHT_JIT_IR_GATE_H_
