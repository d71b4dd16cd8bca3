#include "jit/opt/addressing.h"

#include "jit/opt/algebra.h"

namespace forthsight::jit {
namespace {

void FoldAddress(const Function& function, const Processor& processor,
                 Value& access) {
  const auto [base, offset] = AsSum(function, access.a);
  const int64_t largest = processor.largest_displacement;
  if (offset < -largest || offset > largest) return;
  access.a = base;
  access.number = offset;
  if (base == kNoValue) return;
  const Value& scaled = function[base];
  if (scaled.op == Opcode::kShiftLeft && function.IsConstant(scaled.b) &&
      function[scaled.b].number <= processor.largest_shift) {
    access.a = scaled.a;
    access.shift = function[scaled.b].number;
  }
}

}  // namespace

void FoldAddresses(Function& function, const Setting& setting) {
  for (const Block& block : function.blocks) {
    for (const ValueId id : block.code) {
      if (function[id].Is(kAddresses))
        FoldAddress(function, setting.processor, function[id]);
    }
  }
}

}  // namespace forthsight::jit
