#include "jit/opt/sink.h"

#include <vector>

namespace forthsight::jit {
namespace {

// Its operands then live longer, so the block must be this much colder.
constexpr double kMostShare = 0.6;
constexpr int kUnused = -1;
constexpr int kSeveral = -2;

class Sinker {
 public:
  explicit Sinker(Function& function)
      : function_(function),
        blocks_(function.blocks),
        user_(function.values.size(), kUnused) {}

  // Backwards, so that a value's operands can follow it.
  void Run() {
    for (const Block& block : blocks_) {
      for (const Phi& phi : block.phis) {
        for (size_t nth = 0; nth < phi.inputs.size(); ++nth)
          Use(phi.inputs[nth], block.predecessors[nth]);
      }
    }
    for (int index = static_cast<int>(blocks_.size()) - 1; index >= 0;
         --index) {
      std::vector<ValueId>& code = blocks_[index].code;
      for (size_t nth = code.size(); nth-- > 0;) {
        const ValueId id = code[nth];
        const int place = Sinks(id, index) ? user_[id] : index;
        function_.ForEachOperand(function_[id],
                                 [&](ValueId operand) { Use(operand, place); });
        if (place == index) continue;
        blocks_[place].code.insert(blocks_[place].code.begin(), id);
        code[nth] = kNoValue;
      }
      std::erase(code, kNoValue);
    }
  }

 private:
  void Use(ValueId id, int block) {
    const Value& value = function_[id];
    if (value.deferred) {
      for (const ValueId operand : {value.a, value.b}) {
        if (operand != kNoValue) Use(operand, block);
      }
    } else {
      user_[id] = user_[id] == kUnused || user_[id] == block ? block : kSeveral;
    }
  }

  bool Sinks(ValueId id, int from) const {
    const int to = user_[id];
    return to > from && function_[id].Is(kPure) &&
           blocks_[to].predecessors.size() == 1 &&
           blocks_[to].frequency < kMostShare * blocks_[from].frequency;
  }

  Function& function_;
  std::vector<Block>& blocks_;
  // By value: the only block that uses it.
  std::vector<int> user_;
};

}  // namespace

void Sink(Function& function, const Setting& /*setting*/) {
  // In a recording, each value belongs to an event of its block.
  if (!function.Records()) Sinker(function).Run();
}

}  // namespace forthsight::jit
