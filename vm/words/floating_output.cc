// Floating-Point: numbers as text, laid out as gforth does.

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <string>

#include "absl/strings/str_format.h"
#include "vm/engine/arithmetic.h"
#include "vm/vm.h"
#include "vm/words/word_sets.h"

namespace forthsight::vm {
namespace {

// No double has more significant digits than this.
constexpr Cell kExactDigits = 767;

// A finite magnitude as 0.digits times ten to the `exponent`.
struct Decimal {
  std::string digits;
  int exponent;
};

Decimal Round(double real, Cell digits) {
  const int decimals =
      static_cast<int>(std::clamp<Cell>(digits, 1, kExactDigits)) - 1;
  std::string text = absl::StrFormat("%#.*e", decimals, std::fabs(real));
  const size_t mark = text.find('e');
  const int exponent = std::stoi(text.substr(mark + 1)) + 1;
  text.resize(mark);
  return {text.erase(1, 1), exponent};
}

std::string NotFinite(double real) {
  return std::isnan(real) ? "nan" : real < 0 ? "-inf" : "inf";
}

// Puts the point after `whole` digits, adding zeros if there are fewer.
std::string WithPoint(std::string digits, size_t whole) {
  if (digits.size() < whole) digits.resize(whole, '0');
  return digits.insert(whole, ".");
}

std::string Fixed(const Decimal& number) {
  const std::string zeros(std::max(1 - number.exponent, 0), '0');
  std::string text =
      WithPoint(zeros + number.digits, std::max(number.exponent, 1));
  return text.erase(text.find_last_not_of('0') + 1);
}

std::string WithExponent(const Decimal& number, int whole) {
  return WithPoint(number.digits, whole) + 'E' +
         std::to_string(number.exponent - whole);
}

std::string Scientific(const Decimal& number) {
  return WithExponent(number, 1);
}

std::string Engineering(const Decimal& number) {
  return WithExponent(number, ((number.exponent - 1) % 3 + 3) % 3 + 1);
}

std::string Format(double real, Cell precision,
                   std::string (*layout)(const Decimal&)) {
  if (!std::isfinite(real)) return NotFinite(real) + ' ';
  return (std::signbit(real) ? "-" : "") + layout(Round(real, precision)) + ' ';
}

// ( c-addr u -- exponent negative valid ) ( F: r -- )
void Represent(Vm& vm) {
  const UCell size = vm.Pop();
  char* buffer = vm.memory().Bytes(vm.Pop(), size);
  const double real = vm.PopFloat();
  const bool finite = std::isfinite(real);
  const Decimal number =
      finite ? Round(real, Signed(size)) : Decimal{NotFinite(real), 0};
  std::memset(buffer, finite ? '0' : ' ', size);
  number.digits.copy(buffer, size);
  vm.Push(number.exponent);
  vm.PushFlag(std::signbit(real));
  vm.PushFlag(finite);
}

// As many digits as fit in `width` beside the exponent, or else asterisks.
std::string FittedExponential(double real, Cell width) {
  for (Cell digits = std::min(width, kExactDigits); digits > 0; --digits) {
    std::string text = (real < 0 ? "-" : "") + Scientific(Round(real, digits));
    if (std::ssize(text) > width && digits == 1) text.erase(text.find('.'), 1);
    if (std::ssize(text) <= width) return text;
  }
  return std::string(width, '*');
}

// ( width decimals significant -- ) ( F: r -- ) Fixed-point if that fits and
// shows enough significant digits.
std::string PopFitted(Vm& vm) {
  const Cell significant = vm.Pop();
  const Cell decimals = vm.Pop();
  const Cell width = vm.Pop();
  const double real = vm.PopFloat();
  if (static_cast<UCell>(width | decimals) >= kHoldBytes) {
    throw Throw{kPicturedOverflow};
  }
  if (!std::isfinite(real)) {
    std::string text = NotFinite(real);
    text.resize(width, ' ');
    return text;
  }
  std::string text = absl::StrFormat("%#.*f", static_cast<int>(decimals), real);
  if (std::ssize(text) > width && std::fabs(real) < 1) {
    if (const size_t zero = text.find("0."); zero != text.npos) {
      text.erase(zero, 1);
    }
  }
  if (std::ssize(text) > width ||
      Round(real, kExactDigits).exponent + decimals < significant) {
    text = FittedExponential(real, width);
  }
  return text.insert(0, width - text.size(), ' ');
}

}  // namespace

void AddFloatingOutput(WordSet& words) {
  words.vm().memory().Align();
  const Address precision = words.vm().memory().Comma(15);
  words.Primitive("precision", {Op::kFetchAt, precision});
  words.Primitive("set-precision", {Op::kStoreAt, precision});
  const auto add_printer = [&](const char* name, auto* layout) {
    words.Add(name, [=](Vm& vm) {
      vm.Type(Format(vm.PopFloat(), vm.memory().Fetch(precision), layout));
    });
  };
  add_printer("f.", Fixed);
  add_printer("fs.", Scientific);
  add_printer("fe.", Engineering);
  words.Add("represent", Represent);
  words.Add("f.rdp", [](Vm& vm) { vm.Type(PopFitted(vm)); });
  words.Add("f>str-rdp", [](Vm& vm) { vm.PushTransient(PopFitted(vm)); });
  words.Add("f.s", [](Vm& vm) {
    const int64_t depth = vm.machine().depth[kFloatStack];
    vm.Type(absl::StrFormat("<%d> ", depth));
    for (int64_t i = 0; i < depth; ++i) {
      vm.Type(Format(Real(vm.machine().stack(kFloatStack)[i]), 11, Scientific));
    }
  });
}

}  // namespace forthsight::vm
