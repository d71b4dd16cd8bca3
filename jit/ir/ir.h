// The form that the later passes work on: values in static single assignment.
//
// The Forth stacks appear only as explicit loads and stores, at positions
// relative to a depth that the machine code keeps for each. No value lives
// across a call: by then all is on the stacks, but for the top of the data
// stack.

#ifndef FORTHSIGHT_JIT_IR_IR_H_
#define FORTHSIGHT_JIT_IR_IR_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "jit/frontend/region.h"

namespace forthsight::jit {

using ValueId = int32_t;
inline constexpr ValueId kNoValue = -1;

// Each has its operands in a, b and c.
enum class Opcode : uint8_t {
  // In no block. `number` holds its bits.
  kConstant,
  kPhi,

  // Pure functions of their operands.
  kAdd,
  kSubtract,
  kMultiply,
  kAnd,
  kOr,
  kXor,
  kShiftLeft,
  kShiftRight,
  kShiftRightSigned,
  kMin,
  kMax,
  kMultiplyHigh,
  kMultiplyHighUnsigned,
  kDivide,          // Floored. b is positive.
  kDivideUnsigned,  // a and c are the low and high halves, and c is below b.
  kCompare,         // A Forth flag.
  kFloatAdd,
  kFloatSubtract,
  kFloatMultiply,
  kFloatDivide,
  kFloatNegate,
  kFloatAbs,
  kFloatRoot,
  kToFloat,
  kToInteger,
  kReinterpret,  // The same bits, in the other kind of register.

  // These read state, and can go if their value is unused.
  kTop,        // The top of the data stack, on entry and after a call.
  kDepth,      // Of `stack`, at its position 0.
  kStackLoad,  // From position `number`.
  kLoad,       // From Forth address (a << shift) + number.

  // These stay.
  kStackStore,    // a, to position `number`.
  kStore,         // b, addressed as for kLoad.
  kAdjust,        // Makes position `number` of `stack` its position 0.
  kCall,          // Of the site `number`, with a on top of the data stack.
  kCallIndirect,  // Of the token b.
  kSlowStep,      // At the site `number`.

  // These leave by `exit` if they fail.
  kGuard,         // Fails if the condition holds of a and b.
  kCheckAddress,  // Of a. With `number` 1 it must pass every valid address.
  kCheckItems,    // Position -`number` of `stack` exists.
  kCheckRoom,     // Position `number` - 1 of `stack` exists.
  kCheckRequests,
  kCheckHostStack,

  // One of these ends each block.
  kJump,
  kBranch,  // To successor 1 if the condition holds of a and b.
  kReturn,  // With a on top of the data stack.
  kLeave,
};

// What a pure opcode makes of two cells, if C++ can work that out exactly.
std::optional<vm::UCell> Fold(Opcode op, vm::UCell a, vm::UCell b);

// Among the integer conditions, each is next to its opposite.
enum class Condition : uint8_t {
  kEqual,
  kNotEqual,
  kLess,
  kGreaterEqual,
  kGreater,
  kLessEqual,
  kBelow,
  kAboveEqual,
  kAbove,
  kBelowEqual,
  kNoCommonBits,
  kCommonBits,
  kFloatEqual,
  kFloatGreater,
  kFloatGreaterEqual,
};

constexpr bool IsFloat(Condition c) { return c >= Condition::kFloatEqual; }
constexpr Condition Opposite(Condition c) {
  return static_cast<Condition>(static_cast<int>(c) ^ 1);
}

// For an integer condition.
bool Holds(vm::UCell a, Condition condition, vm::UCell b);

// What a load or a store moves.
enum class Width : uint8_t { kCell, kU8, kU16, kS16, kU32, kS32 };

constexpr int BytesOf(Width width) {
  constexpr int kBytes[] = {8, 1, 2, 2, 4, 4};
  return kBytes[static_cast<int>(width)];
}

struct Value {
  Opcode op;
  ValueId a = kNoValue;
  ValueId b = kNoValue;
  ValueId c = kNoValue;
  int64_t number = 0;
  Condition condition = Condition::kEqual;
  Width width = Width::kCell;
  uint8_t stack = 0;
  uint8_t shift = 0;
  bool is_float = false;
  // It is in no block: only exits need it, and they work it out themselves.
  bool deferred = false;
  int32_t exit = -1;

  bool IsPure() const { return op > Opcode::kPhi && op < Opcode::kTop; }
  bool HasEffect() const { return op >= Opcode::kStackStore; }
  bool IsCall() const { return op >= Opcode::kCall && op <= Opcode::kSlowStep; }
};

// An item that is not yet in its place on a stack.
struct PendingItem {
  ValueId value;
  int32_t position;
  uint8_t stack;
};

// How to give the engine the state that it would have had at `site`.
struct Exit {
  vm::SiteId site;
  Reason reason;
  // The position just above the top of each stack.
  Depths tops;
  // Its stretch of Function::pending.
  uint32_t first_item;
  uint32_t item_count;
};

struct Phi {
  ValueId value;
  // One for each predecessor.
  absl::InlinedVector<ValueId, 2> inputs;
};

// The successors of a branch have no other predecessor.
struct Block {
  double frequency = 0;
  std::vector<Phi> phis;
  // Empty once the block is found to be unreachable.
  std::vector<ValueId> code;
  absl::InlinedVector<int, 2> predecessors;
  absl::InlinedVector<int, 2> successors;
};

class Function {
 public:
  Value& operator[](ValueId id) { return values[id]; }
  const Value& operator[](ValueId id) const { return values[id]; }

  ValueId Add(const Value& value) {
    values.push_back(value);
    return static_cast<ValueId>(values.size()) - 1;
  }
  ValueId Constant(int64_t bits, bool is_float = false);
  bool IsConstant(ValueId id) const {
    return id != kNoValue && values[id].op == Opcode::kConstant;
  }
  std::span<PendingItem> ItemsOf(const Value& value) {
    if (value.exit < 0) return {};
    const Exit& exit = exits[value.exit];
    return std::span(pending).subspan(exit.first_item, exit.item_count);
  }

  // Calls `visit` with a reference to each value that this one needs.
  template <typename Visit>
  void ForEachOperand(Value& value, Visit visit) {
    for (ValueId* operand : {&value.a, &value.b, &value.c}) {
      if (*operand != kNoValue) visit(*operand);
    }
    for (PendingItem& item : ItemsOf(value)) visit(item.value);
  }

  std::vector<Value> values;
  // The entry first. Only the edge that closes a loop goes backwards.
  std::vector<Block> blocks;
  std::vector<Exit> exits;
  std::vector<PendingItem> pending;

 private:
  absl::flat_hash_map<std::pair<int64_t, bool>, ValueId> constants_;
};

}  // namespace forthsight::jit

#endif  // FORTHSIGHT_JIT_IR_IR_H_
