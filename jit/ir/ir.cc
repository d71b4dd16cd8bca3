#include "jit/ir/ir.h"

#include <algorithm>

#include "vm/engine/arithmetic.h"

namespace forthsight::jit {

using vm::Signed;
using vm::UCell;

std::optional<UCell> Fold(Opcode op, UCell a, UCell b) {
  using enum Opcode;
  UCell remainder = 0;
  UCell quotient = 0;
  // clang-format off
  switch (op) {
    case kAdd: return a + b;
    case kSubtract: return a - b;
    case kMultiply: return a * b;
    case kAnd: return a & b;
    case kOr: return a | b;
    case kXor: return a ^ b;
    case kShiftLeft: return a << (b & 63);
    case kShiftRight: return a >> (b & 63);
    case kShiftRightSigned: return Signed(a) >> (b & 63);
    case kMin: return std::min(Signed(a), Signed(b));
    case kMax: return std::max(Signed(a), Signed(b));
    case kMultiplyHigh: return vm::Product(a, b) >> 64;
    case kMultiplyHighUnsigned: return vm::UDoubleCell{a} * b >> 64;
    case kDivide: vm::DivideFloored(Signed(a), Signed(b), remainder, quotient); return quotient;
    case kToFloat: return vm::Bits(static_cast<double>(Signed(a)));
    case kFloatNegate: return vm::Bits(-vm::Real(a));
    case kReinterpret: return a;
    default: return std::nullopt;
  }
  // clang-format on
}

bool Holds(UCell a, Condition condition, UCell b) {
  const bool below = a < b;
  const bool above = a > b;
  const bool firsts[] = {
      a == b, Signed(a) < Signed(b), Signed(a) > Signed(b), below,
      above,  (a & b) == 0};
  const int number = static_cast<int>(condition);
  return firsts[number / 2] != (number % 2 != 0);
}

ValueId Function::Constant(int64_t bits, bool is_float) {
  const auto [found, is_new] = constants_.try_emplace({bits, is_float});
  if (is_new) {
    found->second =
        Add({.op = Opcode::kConstant, .number = bits, .is_float = is_float});
  }
  return found->second;
}

}  // namespace forthsight::jit
