#include "vm/words/text.h"

#include <algorithm>
#include <bit>

#include "absl/strings/match.h"
#include "vm/numbers.h"
#include "vm/vm.h"

namespace forthsight::vm {
namespace {

UCell TakeDigits(std::string_view& text, UCell base, size_t most) {
  UDoubleCell value = 0;
  text.remove_prefix(AccumulateDigits(text.substr(0, most), base, value));
  return static_cast<UCell>(value);
}

// Takes what follows a backslash.
std::string TakeEscape(std::string_view& text) {
  constexpr std::string_view kLetters = "abeflnqrtvz";
  constexpr char kMeanings[] = "\a\b\x1b\f\n\n\"\r\t\v";
  const char letter = text[0];
  if (letter >= '0' && letter <= '7') {
    return {static_cast<char>(TakeDigits(text, 8, 3))};
  }
  text.remove_prefix(1);
  if (letter == 'm') return "\r\n";
  if (letter == 'x') return {static_cast<char>(TakeDigits(text, 16, 2))};
  if (letter == 'u') return EncodeUtf8(TakeDigits(text, 16, 4));
  if (letter == 'U') return EncodeUtf8(TakeDigits(text, 16, 8));
  const size_t index = kLetters.find(letter);
  return {index == kLetters.npos ? letter : kMeanings[index]};
}

}  // namespace

std::string EncodeUtf8(UCell code_point) {
  if (code_point > kLastCodePoint) throw Throw{kMalformedXchar};
  if (code_point < 0x80) return {static_cast<char>(code_point)};
  const size_t length = code_point < 0x800 ? 2 : code_point < 0x1'0000 ? 3 : 4;
  std::string text(length, 0);
  for (size_t i = length - 1; i > 0; --i, code_point >>= 6) {
    text[i] = static_cast<char>(0x80 | (code_point & 0x3f));
  }
  text[0] = static_cast<char>(0xff00 >> length | code_point);
  return text;
}

size_t Utf8Length(char lead) {
  const int ones = std::countl_one(static_cast<uint8_t>(lead));
  return ones >= 2 && ones <= 4 ? ones : 1;
}

bool IsUtf8Continuation(char byte) { return (byte & 0xc0) == 0x80; }

UCell TakeUtf8(std::string_view& text) {
  size_t length = Utf8Length(text[0]);
  if (length > text.size() ||
      !std::all_of(&text[0] + 1, &text[0] + length, IsUtf8Continuation)) {
    length = 1;
  }
  UCell code_point = static_cast<uint8_t>(text[0]);
  if (length > 1) code_point &= 0x7f >> length;
  for (size_t i = 1; i < length; ++i) {
    code_point = code_point << 6 | (text[i] & 0x3f);
  }
  text.remove_prefix(length);
  return code_point;
}

std::string ParseEscaped(Vm& vm) {
  std::string_view rest = vm.input().Rest();
  const size_t available = rest.size();
  std::string text;
  while (!rest.empty()) {
    const char character = rest[0];
    rest.remove_prefix(1);
    if (character == '"') break;
    if (character == '\\' && !rest.empty()) {
      text += TakeEscape(rest);
    } else {
      text += character;
    }
  }
  vm.input().Skip(available - rest.size());
  return text;
}

std::string_view ParseNameAcrossLines(Vm& vm) {
  for (;;) {
    const std::string_view name = vm.input().ParseName();
    if (!name.empty() || !vm.input().Refill()) return name;
  }
}

bool SameName(std::string_view a, std::string_view b) {
  return absl::EqualsIgnoreCase({a.data(), a.size()}, {b.data(), b.size()});
}

void TypeSpaces(Vm& vm, Cell count) {
  constexpr std::string_view kSpaces = "                                ";
  for (; count > 0; count -= std::ssize(kSpaces)) {
    vm.Type(kSpaces.substr(0, count));
    Vm::Check(vm.Attend());
  }
}

std::string_view AllocateCopy(Vm& vm, std::string_view text) {
  const Address address = vm.heap().Allocate(text.size() + 1);
  if (address == 0) throw Throw{kAllocateFailed};
  vm.memory().Write(address, text);
  return vm.memory().Text(address, 1 + text.size()).substr(0, text.size());
}

}  // namespace forthsight::vm
