// Double-Number and its extensions, with gforth's other comparisons. Printing
// is in number_output.cc.

#include <algorithm>
#include <functional>
#include <string>

#include "vm/engine/arithmetic.h"
#include "vm/vm.h"
#include "vm/words/core_defining.h"
#include "vm/words/word_sets.h"

namespace forthsight::vm {
namespace {

UDoubleCell Magnitude(DoubleCell number) {
  const auto bits = static_cast<UDoubleCell>(number);
  return number < 0 ? -bits : bits;
}

// ( d1 d2 -- flag )
template <typename Number, typename Relation>
void Compare(Vm& vm) {
  const Number right = vm.PopDouble();
  const Number left = vm.PopDouble();
  vm.PushFlag(Relation{}(left, right));
}

// ( d -- flag )
template <typename Relation>
void CompareWithZero(Vm& vm) {
  vm.PushFlag(Relation{}(vm.PopDouble(), DoubleCell{0}));
}

template <typename Relation>
void AddOrdering(WordSet& words, const std::string& symbol) {
  words.Add("d" + symbol, Compare<DoubleCell, Relation>);
  words.Add("du" + symbol, Compare<UDoubleCell, Relation>);
  words.Add("d0" + symbol, CompareWithZero<Relation>);
}

// ( d1 n1 n2 -- d2 ) The product has three cells; the quotient is floored.
void MStarSlash(Vm& vm) {
  const Cell divisor = vm.Pop();
  const Cell factor = vm.Pop();
  const DoubleCell number = vm.PopDouble();
  if (divisor == 0) throw Throw{kDivisionByZero};
  const bool negative = ((number < 0) != (factor < 0)) != (divisor < 0);
  const UDoubleCell low =
      static_cast<UCell>(Magnitude(number)) * Magnitude(factor);
  const UDoubleCell high =
      (Magnitude(number) >> 64) * Magnitude(factor) + (low >> 64);
  const UDoubleCell by = Magnitude(divisor);
  const UDoubleCell rest = (high % by) << 64 | static_cast<UCell>(low);
  if ((high / by) >> 64 != 0) throw Throw{kResultOutOfRange};
  const UDoubleCell quotient = (high / by) << 64 | rest / by;
  vm.PushDouble(negative ? -quotient - (rest % by != 0 ? 1 : 0) : quotient);
}

// ( ud1 u -- remainder ud2 )
void UDSlashMod(Vm& vm) {
  const UCell divisor = vm.Pop();
  const UDoubleCell number = vm.PopDouble();
  if (divisor == 0) throw Throw{kDivisionByZero};
  vm.Push(static_cast<Cell>(number % divisor));
  vm.PushDouble(number / divisor);
}

// ( x1 x2 -- )
void TwoComma(Vm& vm) {
  vm.memory().Comma(vm.Pop());
  vm.memory().Comma(vm.Pop());
}

// ( x1 x2 "name" -- )
void TwoValue(Vm& vm) {
  const UDoubleCell value = vm.PopDouble();
  DefineWithBody(vm, Op::kTwoFetchAt);
  vm.PushDouble(value);
  TwoComma(vm);
}

}  // namespace

void AddDouble(WordSet& words) {
  words.Add("2,", TwoComma);
  words.Add("2constant", TwoValue);
  words.Add("2value", TwoValue);
  words.Add("2variable", [](Vm& vm) {
    DefineWithBody(vm, Op::kLiteral);
    vm.memory().Comma<UDoubleCell>(0);
  });
  words.Compiling("2literal",
                  [](Vm& vm) { vm.compiler().DoubleLiteral(vm.PopDouble()); });

  AddOrdering<std::less<>>(words, "<");
  AddOrdering<std::greater<>>(words, ">");
  AddOrdering<std::less_equal<>>(words, "<=");
  AddOrdering<std::greater_equal<>>(words, ">=");
  words.Add("d<>", Compare<DoubleCell, std::not_equal_to<>>);
  words.Add("d0<>", CompareWithZero<std::not_equal_to<>>);

  words.Add("d2*", [](Vm& vm) {
    vm.PushDouble(static_cast<UDoubleCell>(vm.PopDouble()) << 1);
  });
  words.Add("d2/", [](Vm& vm) { vm.PushDouble(vm.PopDouble() >> 1); });
  words.Add("dnegate", [](Vm& vm) {
    vm.PushDouble(-static_cast<UDoubleCell>(vm.PopDouble()));
  });
  words.Add("dabs", [](Vm& vm) { vm.PushDouble(Magnitude(vm.PopDouble())); });
  words.Add("dmax", [](Vm& vm) {
    vm.PushDouble(std::max(vm.PopDouble(), vm.PopDouble()));
  });
  words.Add("dmin", [](Vm& vm) {
    vm.PushDouble(std::min(vm.PopDouble(), vm.PopDouble()));
  });
  words.Add("m*/", MStarSlash);
  words.Add("ud/mod", UDSlashMod);
}

}  // namespace forthsight::vm
