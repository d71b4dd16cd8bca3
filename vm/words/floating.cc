// Floating-Point and its extensions, but for printing (floating_output.cc), and
// gforth's additions.

#include <cmath>
#include <numbers>
#include <optional>

#include "vm/engine/arithmetic.h"
#include "vm/text/numbers.h"
#include "vm/vm.h"
#include "vm/words/core_defining.h"
#include "vm/words/word_sets.h"

namespace forthsight::vm {
namespace {

struct Unary {
  const char* name;
  double (*function)(double);
};
constexpr Unary kUnary[] = {
    {"floor", floor},
    {"fround", nearbyint},
    {"ftrunc", trunc},
    {"fsin", sin},
    {"fcos", cos},
    {"ftan", tan},
    {"fasin", asin},
    {"facos", acos},
    {"fatan", atan},
    {"fsinh", sinh},
    {"fcosh", cosh},
    {"ftanh", tanh},
    {"fasinh", asinh},
    {"facosh", acosh},
    {"fatanh", atanh},
    {"fexp", exp},
    {"fexpm1", expm1},
    {"fln", log},
    {"flnp1", log1p},
    {"flog", log10},
    {"falog", [](double x) { return pow(10, x); }},
    {"f2*", [](double x) { return x * 2; }},
    {"f2/", [](double x) { return x / 2; }},
    {"1/f", [](double x) { return 1 / x; }},
    {"f**2", [](double x) { return x * x; }},
};

struct Binary {
  const char* name;
  double (*function)(double, double);
};
constexpr Binary kBinary[] = {
    {"f**", pow},   {"fatan2", atan2},       {"fmax", fmax},
    {"fmin", fmin}, {"fcopysign", copysign},
};

// ( -- flag ) ( F: r1 r2 tolerance -- )
void Proximate(Vm& vm, bool (*near)(double, double, double)) {
  const double tolerance = vm.PopFloat();
  const double y = vm.PopFloat();
  vm.PushFlag(near(vm.PopFloat(), y, tolerance));
}

bool AbsolutelyNear(double x, double y, double tolerance) {
  return std::fabs(x - y) < tolerance;
}

bool RelativelyNear(double x, double y, double tolerance) {
  return std::fabs(x - y) < tolerance * (std::fabs(x) + std::fabs(y));
}

bool Near(double x, double y, double tolerance) {
  if (tolerance == 0) return Bits(x) == Bits(y);
  return tolerance > 0 ? AbsolutelyNear(x, y, tolerance)
                       : RelativelyNear(x, y, -tolerance);
}

// ( -- d ) ( F: r -- ) Out of range, it gives the most negative number, as F>S.
void FloatToDouble(Vm& vm) {
  const double real = vm.PopFloat();
  vm.PushDouble(std::fabs(real) < 0x1p127
                    ? static_cast<UDoubleCell>(static_cast<DoubleCell>(real))
                    : UDoubleCell{1} << 127);
}

// ( u -- ) ( F: ru ... r0 -- ru ... r0 ru )
void FloatPick(Vm& vm) {
  const UCell item = vm.Pop();
  const UCell depth = vm.machine().depth[kFloatStack];
  if (item >= depth) throw Throw{kFloatStackUnderflow};
  vm.PushFloat(Real(vm.machine().stack(kFloatStack)[depth - 1 - item]));
}

void AddMemoryAccess(WordSet& words) {
  words.Constant("float", sizeof(double));
  words.Add("f,", [](Vm& vm) { vm.memory().Comma<double>(vm.PopFloat()); });
  words.Alias("falign", "align");
  words.Alias("faligned", "aligned");
  words.Alias("dfalign", "align");
  words.Alias("dfaligned", "aligned");
  words.Alias("df@", "f@");
  words.Alias("df!", "f!");
  words.Alias("dfloats", "floats");
  words.Alias("dfloat+", "float+");

  words.Add("sfalign", [](Vm& vm) { vm.memory().Align(sizeof(float)); });
  words.Add("sfaligned",
            [](Vm& vm) { vm.PushUnsigned(Aligned(vm.Pop(), sizeof(float))); });
  words.Add("sf@",
            [](Vm& vm) { vm.PushFloat(vm.memory().Fetch<float>(vm.Pop())); });
  words.Add("sf!", [](Vm& vm) {
    const Address address = vm.Pop();
    vm.memory().Store<float>(address, static_cast<float>(vm.PopFloat()));
  });
  words.Add("sfloats",
            [](Vm& vm) { vm.PushUnsigned(vm.PopUnsigned() * sizeof(float)); });
  words.Primitive("sfloat+", {Op::kField, sizeof(float)});
}

void AddDefining(WordSet& words) {
  words.Add("fconstant", [](Vm& vm) {
    const double value = vm.PopFloat();
    vm.memory().Align();
    vm.Define({Op::kFLiteral, Bits(value)});
    vm.memory().Comma<double>(value);
  });
  words.Add("fvalue", [](Vm& vm) {
    const double value = vm.PopFloat();
    DefineWithBody(vm, Op::kFFetchAt);
    vm.memory().Comma<double>(value);
  });
  words.Alias("fvariable", "variable");
  words.Compiling("fliteral",
                  [](Vm& vm) { vm.compiler().FloatLiteral(vm.PopFloat()); });
}

}  // namespace

void AddFloating(WordSet& words) {
  for (const Unary& word : kUnary) {
    words.Add(word.name,
              [&word](Vm& vm) { vm.PushFloat(word.function(vm.PopFloat())); });
  }
  for (const Binary& word : kBinary) {
    words.Add(word.name, [&word](Vm& vm) {
      const double y = vm.PopFloat();
      vm.PushFloat(word.function(vm.PopFloat(), y));
    });
  }
  words.Add("fsincos", [](Vm& vm) {
    const double angle = vm.PopFloat();
    vm.PushFloat(std::sin(angle));
    vm.PushFloat(std::cos(angle));
  });
  words.Primitive("pi", {Op::kFLiteral, Bits(std::numbers::pi)});

  words.Add("f~", [](Vm& vm) { Proximate(vm, Near); });
  words.Add("f~abs", [](Vm& vm) { Proximate(vm, AbsolutelyNear); });
  words.Add("f~rel", [](Vm& vm) { Proximate(vm, RelativelyNear); });
  words.Add("f0<>", [](Vm& vm) { vm.PushFlag(vm.PopFloat() != 0); });
  words.Add("f0<=", [](Vm& vm) { vm.PushFlag(vm.PopFloat() <= 0); });
  words.Add("f0>=", [](Vm& vm) { vm.PushFlag(vm.PopFloat() >= 0); });

  words.Add("fdepth", [](Vm& vm) { vm.Push(vm.machine().depth[kFloatStack]); });
  words.Add("fpick", FloatPick);
  words.Add("f>r", [](Vm& vm) { vm.PushReturn(Signed(Bits(vm.PopFloat()))); });
  words.Add("fr>", [](Vm& vm) { vm.PushFloat(Real(vm.PopReturn())); });
  words.Add("fr@", [](Vm& vm) {
    const Cell bits = vm.PopReturn();
    vm.PushReturn(bits);
    vm.PushFloat(Real(bits));
  });
  words.Add("d>f",
            [](Vm& vm) { vm.PushFloat(static_cast<double>(vm.PopDouble())); });
  words.Add("f>d", FloatToDouble);
  words.Add(">float", [](Vm& vm) {
    const std::optional<double> real = ParseFloat(vm.PopText());
    if (real) vm.PushFloat(*real);
    vm.PushFlag(real.has_value());
  });
  AddMemoryAccess(words);
  AddDefining(words);
}

}  // namespace forthsight::vm
