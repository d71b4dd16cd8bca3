// The form that the later passes work on: values in static single assignment.
//
// The Forth stacks appear only as explicit loads and stores, at positions
// relative to a depth that the machine code keeps for each. No value lives
// across a call: by then all is on the stacks, but for the top few items of the
// data stack.

#ifndef FORTHSIGHT_JIT_IR_IR_H_
#define FORTHSIGHT_JIT_IR_IR_H_

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "jit/ir/condition.h"
#include "vm/engine/machine.h"

namespace forthsight::jit {

inline constexpr int kStacks = vm::Machine::kStacks;
inline constexpr int kLocalsStack = vm::Machine::kLocalsStack;
// One number for each stack.
using Depths = std::array<int, kStacks>;

// The two busiest depths are always in registers, the others in the Machine.
constexpr bool HasRegister(int stack) {
  return stack == vm::kDataStack || stack == vm::kReturnStack;
}

// A call passes at most this many items in registers.
inline constexpr int kMostItemsPassed = 3;

using ValueId = int32_t;
inline constexpr ValueId kNoValue = -1;

enum class Opcode : uint8_t {
#define OPERATION(name, ...) k##name,
#include "jit/ir/operations.inc"
#undef OPERATION
};

// A property includes those that follow from it.
enum Property : uint32_t {
  // It has a result.
  kGives = 1 << 0,
  // The result depends on the operands alone.
  kPure = 1 << 1 | kGives,
  kCommutes = 1 << 2,
  // It is cheapest if its result takes the place of an operand.
  kOverwrites = 1 << 17,
  // It may run only after the guards that come before it.
  kTraps = 1 << 13,
  // An exit can work it out from integer operands, so it need not be computed.
  kDeferrable = 1 << 3,
  // It has an effect, and so stays even if nothing uses it.
  kStays = 1 << 4,
  // It changes Forth's memory.
  kWrites = 1 << 14 | kStays,
  // It calls C++, around which the registers in use are saved.
  kDirect = 1 << 15 | kStays,
  // Any Forth may run, and change any register, stack or cell.
  kCalls = 1 << 5 | kWrites,
  // It has an exit, which it takes if it fails.
  kLeaves = 1 << 6 | kStays,
  // It is the last of its block.
  kEnds = 1 << 7 | kStays,

  // These say which other fields of a Value count: `condition`; `stack`;
  // `number`; `number` as a site; `width`, `shift` and `number`; `events` and
  // `decisions`.
  kTests = 1 << 8,
  kOnStack = 1 << 9,
  kNumbered = 1 << 10,
  kAtSite = 1 << 11,
  kAddresses = 1 << 12,
  kTallies = 1 << 16,
};

struct Operation {
  std::string_view text;
  std::string_view operands;
  uint32_t properties;
};

inline constexpr Operation kOperations[] = {
#define OPERATION(name, text, operands, properties) \
  {text, operands, properties},
#include "jit/ir/operations.inc"
#undef OPERATION
};

constexpr const Operation& Traits(Opcode op) {
  return kOperations[static_cast<size_t>(op)];
}
constexpr bool Has(Opcode op, Property property) {
  return (Traits(op).properties & property) == property;
}

constexpr bool IsShiftRight(Opcode op) {
  return op == Opcode::kShiftRight || op == Opcode::kShiftRightSigned;
}

// For a case that the compiler lacks: says so, and ends the process.
[[noreturn]] void InternalError(std::string_view what);

// What a pure opcode makes of two cells, if C++ can work that out exactly.
std::optional<vm::UCell> Fold(Opcode op, vm::UCell a, vm::UCell b);

// What a load or a store moves.
enum class Width : uint8_t { kCell, kU8, kU16, kS16, kU32, kS32 };

struct WidthTraits {
  Width self;
  std::string_view text;
  int bytes;
  // Of what a load gives.
  int64_t least;
  int64_t most;
};

inline constexpr WidthTraits kWidths[] = {
    {Width::kCell, "", 8, INT64_MIN, INT64_MAX},
    {Width::kU8, ".u8", 1, 0, UINT8_MAX},
    {Width::kU16, ".u16", 2, 0, UINT16_MAX},
    {Width::kS16, ".s16", 2, INT16_MIN, INT16_MAX},
    {Width::kU32, ".u32", 4, 0, UINT32_MAX},
    {Width::kS32, ".s32", 4, INT32_MIN, INT32_MAX},
};
static_assert(IsIndexedBySelf(kWidths));

constexpr const WidthTraits& Traits(Width width) {
  return kWidths[static_cast<size_t>(width)];
}
constexpr int BytesOf(Width width) { return Traits(width).bytes; }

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
  // It is in no block: only exits or selects need it, and they work it out
  // themselves.
  bool deferred = false;
  int32_t exit = -1;

  // For recording. The events of its block up to the one that it is part of;
  // after the journal pass, those that the cursors then lack.
  int32_t events = 0;
  int32_t decisions = 0;
  // The inlined calls in progress, in Function::calls.
  int32_t calls = 0;

  bool Is(Property property) const { return Has(op, property); }
};

// The `number` of a Call.
constexpr int64_t CallSites(vm::SiteId callee, vm::SiteId return_site) {
  return int64_t{Index(return_site)} << 32 | Index(callee);
}
constexpr vm::SiteId ReturnSiteOf(const Value& call) {
  return static_cast<vm::SiteId>(call.number >> 32);
}

// Why compiled code hands back to the engine.
enum class Reason : uint8_t {
  kExpected,  // A request, a THROW, the end of the region: nothing to learn.
  kColdPath,
  kStackCheck,
  kAddressCheck,
  kUnusualOperand,
  kDeclined,  // By a direct call.
  kHoistedCheck,
  kLongLoop,
  kOtherTarget,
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
  // As in a Value, but for the event at `site`, which is still to come.
  int32_t events = 0;
  int32_t decisions = 0;
  int32_t calls = 0;
};

// An inlined call, as a recording sees it. Number 0 is no call.
struct InlinedCall {
  // vm::kStartSite for a TRY, behind which all has been told already.
  vm::SiteId return_site;
  int32_t outer;
};

struct Phi {
  ValueId value;
  // One for each predecessor.
  absl::InlinedVector<ValueId, 2> inputs;
};

// The successors of a branch have no other predecessor.
struct Block {
  // For one that nothing leads to any longer.
  void Empty() {
    phis.clear();
    code.clear();
    predecessors.clear();
    successors.clear();
  }

  double frequency = 0;
  int32_t events = 0;
  // For the head of a loop: its checks may be made once, before it.
  bool hoists_checks = false;
  // And it need not look for requests, if its rounds prove to be few enough.
  bool may_be_short = false;
  // The site of the branch that ends it, if training has counted its sides.
  vm::SiteId counted_branch = vm::kStartSite;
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
  std::span<const PendingItem> ItemsOf(const Value& value) const {
    return const_cast<Function*>(this)->ItemsOf(value);
  }

  // Gives one like it, with items of its own.
  int32_t CopyExit(int32_t exit);

  bool Records() const { return !calls.empty(); }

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
  // Those that its callers pass in registers.
  int items_passed = 1;
  // In a family's region, the word that is called. Each exit leaves that just
  // above the top of the return stack.
  ValueId called = kNoValue;
  // For the log: what the passes have made of counted branches.
  std::vector<std::pair<vm::SiteId, const char*>> verdicts;
  // Empty unless it records.
  std::vector<InlinedCall> calls;

 private:
  absl::flat_hash_map<std::pair<int64_t, bool>, ValueId> constants_;
};

// The block's place among a loop's, which are in order, or -1.
int PlaceAmong(std::span<const int> blocks, int block);

// For each block, the nearest other that every way to it passes through.
std::vector<int> ImmediateDominators(const Function& function);

}  // namespace forthsight::jit

#endif  // FORTHSIGHT_JIT_IR_IR_H_
