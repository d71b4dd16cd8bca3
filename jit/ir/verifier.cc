#include "jit/ir/verifier.h"

#include <algorithm>
#include <cctype>
#include <vector>

#include "absl/strings/str_cat.h"

namespace forthsight::jit {
namespace {

class Verifier {
 public:
  explicit Verifier(const Function& function)
      : function_(function),
        blocks_(function.blocks),
        places_(function.values.size()),
        exit_taken_(function.exits.size()) {}

  std::string Run() && {
    ForEachBlock(&Verifier::CheckShape);
    if (!flaw_.empty()) return flaw_;
    dominators_ = ImmediateDominators(function_);
    ForEachBlock(&Verifier::CheckUses);
    return flaw_;
  }

 private:
  // Where a value is defined. A phi is at position -1.
  struct Place {
    int block = -1;
    int position = 0;
  };

  void ForEachBlock(void (Verifier::*check)(const Block&)) {
    for (block_ = 0; block_ < std::ssize(blocks_) && flaw_.empty(); ++block_) {
      if (!blocks_[block_].code.empty()) (this->*check)(blocks_[block_]);
    }
  }

  bool Require(bool rule, std::string_view otherwise) {
    if (!rule && flaw_.empty()) {
      flaw_ = absl::StrCat("in block ", block_, ", ", std::string(subject_),
                           " ", std::string(otherwise));
    }
    return rule;
  }

  void Define(ValueId id, int position) {
    subject_ = Traits(function_[id].op).text;
    Require(places_[id].block < 0, "is defined twice");
    Require(!function_[id].deferred, "is deferred, yet in a block");
    places_[id] = {block_, position};
  }

  void CheckShape(const Block& block) {
    for (const Phi& phi : block.phis) {
      Define(phi.value, -1);
      Require(phi.inputs.size() == block.predecessors.size(),
              "lacks an input for each predecessor");
    }
    for (int position = 0; position < std::ssize(block.code); ++position) {
      const Value& value = function_[block.code[position]];
      Define(block.code[position], position);
      Require(value.op != Opcode::kConstant && value.op != Opcode::kPhi,
              "is among the code");
      Require(value.Is(kEnds) == (position + 1 == std::ssize(block.code)),
              value.Is(kEnds) ? "is not last" : "does not end the block");
      if (!value.Is(kLeaves)) {
        Require(value.exit < 0, "has an exit that it cannot take");
      } else if (Require(
                     value.exit >= 0 && value.exit < std::ssize(exit_taken_),
                     "has lost its exit")) {
        Require(!exit_taken_[value.exit], "shares its exit");
        exit_taken_[value.exit] = true;
      }
    }
    const Opcode end = function_[block.code.back()].op;
    const size_t ways = end == Opcode::kBranch ? 2
                        : end == Opcode::kJump ? 1
                                               : 0;
    Require(block.successors.size() == ways,
            "has the wrong number of successors");
    for (const int next : block.successors) {
      const auto& back = blocks_[next].predecessors;
      Require(!blocks_[next].code.empty() &&
                  std::count(back.begin(), back.end(), block_) == 1,
              "goes to a block that does not expect it");
      Require(ways == 1 || back.size() == 1, "goes straight to a meeting");
    }
    subject_ = "the block";
    for (const int from : block.predecessors) {
      const auto& on = blocks_[from].successors;
      Require(std::count(on.begin(), on.end(), block_) == 1,
              "expects one that does not go to it");
    }
    Require(block_ == 0 || std::any_of(block.predecessors.begin(),
                                       block.predecessors.end(),
                                       [&](int from) { return from < block_; }),
            "cannot be reached");
  }

  bool Dominates(int first, int second) const {
    while (second > first) second = dominators_[second];
    return second == first;
  }

  void Use(ValueId id, Place at, bool works_it_out = false) {
    if (!Require(id >= 0 && id < std::ssize(places_), "lacks an operand"))
      return;
    const Value& value = function_[id];
    if (value.op == Opcode::kConstant) return;
    if (value.deferred && works_it_out) {
      Require(value.Is(kDeferrable),
              "leaves its exit a value that it cannot work out");
      Use(value.a, at, works_it_out);
      return Use(value.b, at, works_it_out);
    }
    const Place defined = places_[id];
    Require(value.Is(kGives), "uses what has no result");
    Require(defined.block == at.block
                ? defined.position < at.position
                : defined.block >= 0 && Dominates(defined.block, at.block),
            "uses a value before its definition");
  }

  void CheckOperands(const Value& value, Place at) {
    const std::string_view kinds = Traits(value.op).operands;
    size_t nth = 0;
    for (const ValueId operand : {value.a, value.b, value.c}) {
      const char kind = nth < kinds.size() ? kinds[nth] : '\0';
      ++nth;
      if (operand == kNoValue && std::islower(kind) == 0) continue;
      if (!Require(kind != '\0', "has an operand too many")) return;
      Use(operand, at, value.op == Opcode::kSelect && nth == 3);
      if (!flaw_.empty() || (kind == 'x' && !value.Is(kTests))) continue;
      Require(function_[operand].is_float ==
                  (kind == 'x' ? IsFloat(value.condition) : kind == 'f'),
              "has an operand of the wrong kind");
    }
  }

  void CheckUses(const Block& block) {
    for (const int from : block.predecessors) {
      subject_ = "a loop";
      Require(from < block_ || Dominates(block_, from), "has two ways in");
    }
    for (const Phi& phi : block.phis) {
      subject_ = "phi";
      for (size_t nth = 0; nth < phi.inputs.size() && flaw_.empty(); ++nth) {
        Use(phi.inputs[nth], {block.predecessors[nth], INT32_MAX});
        if (!flaw_.empty()) return;
        Require(function_[phi.inputs[nth]].is_float ==
                    function_[phi.value].is_float,
                "has an input of the wrong kind");
      }
    }
    for (int position = 0; position < std::ssize(block.code); ++position) {
      const Value& value = function_[block.code[position]];
      subject_ = Traits(value.op).text;
      CheckOperands(value, {block_, position});
      for (const PendingItem& item : function_.ItemsOf(value)) {
        Use(item.value, {block_, position}, /*works_it_out=*/true);
        Require(item.position < function_.exits[value.exit].tops[item.stack] ||
                    function_[item.value].op == Opcode::kCalled,
                "leaves an item above the top of its stack");
      }
    }
  }

  const Function& function_;
  const std::vector<Block>& blocks_;
  std::vector<Place> places_;
  std::vector<bool> exit_taken_;
  std::vector<int> dominators_;
  int block_ = 0;
  std::string_view subject_;
  std::string flaw_;
};

}  // namespace

std::string FindFlaw(const Function& function) {
  return Verifier(function).Run();
}

}  // namespace forthsight::jit
