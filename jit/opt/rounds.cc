#include "jit/opt/rounds.h"

#include <algorithm>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "jit/opt/loop.h"
#include "jit/opt/simplify.h"

namespace forthsight::jit {
namespace {

// The rounds of a group, and twice that for a loop with many.
constexpr int kUsualGroup = 8;
constexpr double kManyRounds = 64;
// In instructions.
constexpr size_t kLargestRound = 24;
// Each time that it is entered.
constexpr double kFewestRounds = 7;
// In all, for each instruction of one round.
constexpr double kRoundsToRepayCopy = 20'000;
// Each takes time in proportion to the whole region.
constexpr int kMostLoopsGrouped = 16;

class Grouper {
 public:
  Grouper(Function& function, const Loop& loop)
      : function_(function), blocks_(function.blocks), loop_(loop) {}

  bool Pays() {
    if (loop_.has_inner_loop || loop_.tester < 0) return false;
    size_t size = 0;
    bool has_acted = false;
    for (const int member : loop_.members) {
      const Block& block = blocks_[member];
      for (const Phi& phi : block.phis) copies_[phi.value] = kNoValue;
      for (const ValueId id : block.code) {
        const Value& value = function_[id];
        if (value.Is(kCalls) || value.Is(kDirect) ||
            value.op == Opcode::kCheckRequests || ++size > kLargestRound)
          return false;
        has_acted |= value.Is(kStays) && !value.Is(kLeaves) && !value.Is(kEnds);
        copies_[id] = kNoValue;
      }
      if (has_acted && member != loop_.tester &&
          std::ranges::any_of(block.successors, [&](int next) {
            return PlaceAmong(loop_.members, next) < 0;
          }))
        return false;
    }
    const double rounds = blocks_[loop_.head].frequency;
    return rounds >= kFewestRounds * blocks_[loop_.before].frequency &&
           rounds >= kRoundsToRepayCopy * static_cast<double>(size) &&
           FindIndex();
  }

  void Group() {
    const int first_new = static_cast<int>(blocks_.size());
    const double entries = blocks_[loop_.before].frequency;
    const double rounds = blocks_[loop_.head].frequency;
    std::vector<ValueId> state;
    for (const Phi& phi : blocks_[loop_.head].phis)
      state.push_back(phi.inputs[loop_.way_in]);

    // From one round to a whole group are left over.
    const int before = loop_.before;
    const ValueId first = state[index_];
    blocks_[before].code.pop_back();
    blocks_[before].successors.clear();
    const ValueId later =
        Append(before, {Opcode::kAdd,
                        Append(before, {Opcode::kSubtract, limit_, first}),
                        function_.Constant(-1)});
    const ValueId end = Append(
        before,
        {Opcode::kAdd, first,
         Append(before, {Opcode::kAnd, later, function_.Constant(-group_)})});
    const int entry = GoOnUnless(before, first, end, state, entries);

    const int head = AddBlock(rounds / group_);
    Jump(entry, head);
    for (ValueId& value : state) value = AddPhi(head, {value});
    int last = head;
    for (int round = 0; round < group_; ++round) last = CopyRound(last, state);
    Jump(GoOnUnless(last, state[index_], end, state, rounds / group_), head);
    for (size_t nth = 0; nth < state.size(); ++nth)
      blocks_[head].phis[nth].inputs.push_back(state[nth]);

    const int meeting = AddBlock(entries);
    for (const auto& [block, values] : ways_out_) Jump(block, meeting);
    for (size_t nth = 0; nth < state.size(); ++nth) {
      absl::InlinedVector<ValueId, 2> inputs;
      for (const auto& [block, values] : ways_out_)
        inputs.push_back(values[nth]);
      const ValueId met = AddPhi(meeting, std::move(inputs));
      blocks_[loop_.head].phis[nth].inputs[loop_.way_in] = met;
    }
    Append(meeting, {Opcode::kJump});
    blocks_[meeting].successors = {loop_.head};
    blocks_[loop_.head].predecessors[loop_.way_in] = meeting;
    for (const int member : loop_.members)
      blocks_[member].frequency *= entries * group_ / 2 / rounds;
    if (const vm::SiteId site = blocks_[loop_.tester].counted_branch;
        site != vm::kStartSite)
      function_.verdicts.emplace_back(site, "does several rounds at a time");
    MoveBeforeHead(first_new);
  }

 private:
  bool FindIndex() {
    const Value test = function_[blocks_[loop_.tester].code.back()];
    const Value next = function_[test.a];
    const std::vector<Phi>& phis = blocks_[loop_.head].phis;
    const auto phi = std::ranges::find(phis, next.a, &Phi::value);
    index_ = phi - phis.begin();
    limit_ = test.b;
    return RepeatsIf(function_, loop_) == Condition::kNotEqual &&
           next.op == Opcode::kAdd && next.b == function_.Constant(1) &&
           phi != phis.end() && phi->inputs[1 - loop_.way_in] == test.a &&
           !copies_.contains(limit_);
  }

  int AddBlock(double frequency) {
    blocks_.emplace_back().frequency = frequency;
    return static_cast<int>(blocks_.size()) - 1;
  }
  ValueId Append(int block, const Value& value) {
    return blocks_[block].code.emplace_back(function_.Add(value));
  }
  ValueId AddPhi(int block, absl::InlinedVector<ValueId, 2> inputs) {
    const ValueId phi = function_.Add(
        {.op = Opcode::kPhi, .is_float = function_[inputs[0]].is_float});
    blocks_[block].phis.push_back({phi, std::move(inputs)});
    return phi;
  }
  void Link(int from, int to) {
    blocks_[from].successors.push_back(to);
    blocks_[to].predecessors.push_back(from);
  }
  void Jump(int from, int to) {
    Append(from, {Opcode::kJump});
    Link(from, to);
  }

  // Adds a side to the block's branch, on which the old loop takes over.
  void AddWayOut(int from, const std::vector<ValueId>& state,
                 double frequency) {
    Link(from, ways_out_.emplace_back(AddBlock(frequency), state).first);
  }
  // Gives the side on which the two differ.
  int GoOnUnless(int from, ValueId index, ValueId end,
                 const std::vector<ValueId>& state, double frequency) {
    Append(from, {Opcode::kBranch, index, end});
    const int on = AddBlock(frequency);
    Link(from, on);
    AddWayOut(from, state, blocks_[loop_.before].frequency / group_);
    return on;
  }

  ValueId CopyOf(ValueId id) const {
    const auto found = copies_.find(id);
    return found == copies_.end() ? id : found->second;
  }

  void CopyInstruction(int to, ValueId id) {
    Value value = function_[id];
    if (value.exit >= 0) value.exit = function_.CopyExit(value.exit);
    function_.ForEachOperand(
        value, [&](ValueId& operand) { operand = CopyOf(operand); });
    copies_[id] = Append(to, value);
  }

  // It goes on in the block `start`, and gives the one where it has ended.
  int CopyRound(int start, std::vector<ValueId>& state) {
    const int base = static_cast<int>(blocks_.size()) - 1;
    const auto copy_of = [&](int member) {
      return member == loop_.head ? start
                                  : base + PlaceAmong(loop_.members, member);
    };
    for (const int member : std::span(loop_.members).subspan(1))
      AddBlock(blocks_[member].frequency / group_);
    for (size_t nth = 0; nth < state.size(); ++nth)
      copies_[blocks_[loop_.head].phis[nth].value] = state[nth];
    for (const int member : loop_.members) {
      const Block block = blocks_[member];
      const int copy = copy_of(member);
      if (member != loop_.head) {
        for (const int from : block.predecessors)
          blocks_[copy].predecessors.push_back(copy_of(from));
        for (Phi phi : block.phis) {
          for (ValueId& input : phi.inputs) input = CopyOf(input);
          copies_[phi.value] = AddPhi(copy, std::move(phi.inputs));
        }
      }
      for (const ValueId id :
           std::span(block.code).first(block.code.size() - 1))
        CopyInstruction(copy, id);
      if (member == loop_.last) continue;
      if (member == loop_.tester) {
        Append(copy, {Opcode::kJump});
        blocks_[copy].successors = {copy_of(loop_.last)};
        continue;
      }
      CopyInstruction(copy, block.code.back());
      blocks_[copy].counted_branch = block.counted_branch;
      for (const int next : block.successors) {
        if (PlaceAmong(loop_.members, next) < 0) {
          AddWayOut(copy, state, blocks_[next].frequency / group_);
        } else {
          blocks_[copy].successors.push_back(copy_of(next));
        }
      }
    }
    for (size_t nth = 0; nth < state.size(); ++nth)
      state[nth] =
          CopyOf(blocks_[loop_.head].phis[nth].inputs[1 - loop_.way_in]);
    return copy_of(loop_.last);
  }

  void MoveBeforeHead(int first_new) {
    const int added = static_cast<int>(blocks_.size()) - first_new;
    std::rotate(blocks_.begin() + loop_.head, blocks_.begin() + first_new,
                blocks_.end());
    for (Block& block : blocks_) {
      for (auto* neighbours : {&block.predecessors, &block.successors}) {
        for (int& other : *neighbours) {
          if (other >= loop_.head)
            other += other >= first_new ? loop_.head - first_new : added;
        }
      }
    }
  }

  Function& function_;
  std::vector<Block>& blocks_;
  const Loop& loop_;
  const int group_ = blocks_[loop_.head].frequency <
                             kManyRounds * blocks_[loop_.before].frequency
                         ? kUsualGroup
                         : 2 * kUsualGroup;
  // Among the head's phis.
  size_t index_ = 0;
  ValueId limit_ = kNoValue;
  // For each of the loop's values, its twin in the round that is being copied.
  absl::flat_hash_map<ValueId, ValueId> copies_;
  // Each with the values of the head's phis.
  std::vector<std::pair<int, std::vector<ValueId>>> ways_out_;
};

}  // namespace

void GroupRounds(Function& function, const Setting& setting) {
  // A recording would count a round twice.
  if (function.Records()) return;
  int grouped = 0;
  for (int head = static_cast<int>(function.blocks.size()) - 1;
       head > 0 && grouped < kMostLoopsGrouped; --head) {
    const std::optional<Loop> loop = LoopAt(function, head);
    if (!loop) continue;
    if (Grouper grouper(function, *loop); grouper.Pays()) {
      grouper.Group();
      ++grouped;
    }
  }
  if (grouped > 0) Simplify(function, setting);
}

}  // namespace forthsight::jit
