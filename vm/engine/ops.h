// The engine's instructions as data: names, control flow and stack effects, all
// derived from primitives.inc.

#ifndef FORTHSIGHT_VM_ENGINE_OPS_H_
#define FORTHSIGHT_VM_ENGINE_OPS_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace forthsight::vm {

enum class Op : uint8_t {
#define OP(name, ...) k##name,
#include "vm/engine/primitives.inc"
#undef OP
};

// How control leaves an instruction.
enum class Flow : uint8_t { kPlain, kJump, kBranch, kCall, kReturn, kIndirect };

enum StackKind : uint8_t { kDataStack, kReturnStack, kFloatStack };
inline constexpr int kEffectStacks = 3;

// Inputs and outputs are each numbered across the stacks, deepest item first.
struct Effect {
  static constexpr int kMaxItems = 6;
  static constexpr int8_t kNew = -1;

  constexpr int Growth(StackKind stack) const { return out[stack] - in[stack]; }

  std::array<int8_t, kEffectStacks> in{};
  std::array<int8_t, kEffectStacks> out{};
  int8_t inputs = 0;
  int8_t outputs = 0;
  // It has an output called "flag".
  bool gives_flag = false;
  // For each output, the input that it is a copy of.
  std::array<int8_t, kMaxItems> copies{kNew, kNew, kNew, kNew, kNew, kNew};
};

// Reads a stack comment such as "x -- R: -- x".
constexpr Effect ParseEffect(std::string_view text) {
  Effect effect;
  std::array<std::string_view, Effect::kMaxItems> inputs{};
  std::array<std::string_view, Effect::kMaxItems> outputs{};
  StackKind stack = kDataStack;
  bool after_dashes = false;
  for (size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    for (end = start; end < text.size() && text[end] != ' ';) ++end;
    const std::string_view item = text.substr(start, end - start);
    if (item == "R:" || item == "F:") {
      stack = item == "R:" ? kReturnStack : kFloatStack;
      after_dashes = false;
    } else if (item == "--") {
      after_dashes = true;
    } else if (after_dashes) {
      outputs[effect.outputs++] = item;
      effect.gives_flag |= item == "flag";
      ++effect.out[stack];
    } else {
      inputs[effect.inputs++] = item;
      ++effect.in[stack];
    }
  }
  for (int8_t out = 0; out < effect.outputs; ++out) {
    for (int8_t in = 0; in < effect.inputs; ++in) {
      if (outputs[out] == inputs[in]) effect.copies[out] = in;
    }
  }
  return effect;
}

struct OpTraits {
  std::string_view word;
  Flow flow;
  Effect effect;
  // It has no body: its effect says all that it does.
  bool only_shuffles;
};

inline constexpr OpTraits kOps[] = {
#define OP(name, word, flow, effect, ...) \
  {word, Flow::flow, ParseEffect(effect), sizeof(#__VA_ARGS__) == 1},
#include "vm/engine/primitives.inc"
#undef OP
};
inline constexpr size_t kOpCount = std::size(kOps);

constexpr const OpTraits& Traits(Op op) {
  return kOps[static_cast<size_t>(op)];
}

// Whether the op's destination lies behind it. No other op branches back.
constexpr bool ClosesLoop(Op op) {
  return op == Op::kAgain || op == Op::kUntil || op == Op::kLoop ||
         op == Op::kPlusLoop || op == Op::kMinusLoop || op == Op::kNext;
}

// Whether the op's operand is an instruction to go to.
constexpr bool HasDestination(Op op) {
  return Traits(op).flow == Flow::kJump || Traits(op).flow == Flow::kBranch ||
         op == Op::kCall;
}

}  // namespace forthsight::vm

#endif  // FORTHSIGHT_VM_ENGINE_OPS_H_
