#include "vm/engine/arithmetic.h"

namespace forthsight::vm {
namespace {

Cell Divide(DoubleCell dividend, Cell divisor, bool floored, UCell& remainder,
            UCell& quotient) {
  if (divisor == 0) return kDivisionByZero;
  if (divisor == -1 && dividend < -INT64_MAX) return kResultOutOfRange;
  DoubleCell whole = dividend / divisor;
  auto rest = static_cast<Cell>(dividend - whole * divisor);
  if (floored && rest != 0 && (rest ^ divisor) < 0) {
    --whole;
    rest += divisor;
  }
  if (whole != static_cast<Cell>(whole)) return kResultOutOfRange;
  quotient = static_cast<UCell>(whole);
  remainder = rest;
  return 0;
}

}  // namespace

Cell DivideFloored(DoubleCell dividend, Cell divisor, UCell& remainder,
                   UCell& quotient) {
  if (const auto single = static_cast<Cell>(dividend); single == dividend) {
    return DivideFloored(single, divisor, remainder, quotient);
  }
  return Divide(dividend, divisor, /*floored=*/true, remainder, quotient);
}

Cell DivideSymmetric(DoubleCell dividend, Cell divisor, UCell& remainder,
                     UCell& quotient) {
  return Divide(dividend, divisor, /*floored=*/false, remainder, quotient);
}

Cell DivideUnsigned(UCell low, UCell high, UCell divisor, UCell& remainder,
                    UCell& quotient) {
  if (divisor == 0) return kDivisionByZero;
  if (high >= divisor) return kResultOutOfRange;
  quotient = static_cast<UCell>(Join(low, high) / divisor);
  remainder = low - quotient * divisor;
  return 0;
}

}  // namespace forthsight::vm
