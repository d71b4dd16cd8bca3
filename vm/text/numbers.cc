#include "vm/text/numbers.h"

#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "vm/text/utf8.h"

namespace forthsight::vm {
namespace {

UCell DigitValue(char c) {
  if (absl::ascii_isdigit(c)) return c - '0';
  if (absl::ascii_isalpha(c)) return absl::ascii_tolower(c) - 'a' + 10;
  return UINT64_MAX;
}

// Takes one of `characters` from the front of `text`, and gives it, or 0.
char Take(std::string_view& text, std::string_view characters) {
  if (text.empty() || characters.find(text[0]) == characters.npos) return 0;
  const char taken = text[0];
  text.remove_prefix(1);
  return taken;
}

size_t MoveDigits(std::string_view& from, std::string& to) {
  size_t count = 0;
  for (char digit; (digit = Take(from, "0123456789")) != 0; ++count)
    to += digit;
  return count;
}

// One UTF-8 character, with or without a closing quote.
std::optional<Integer> ParseCharacter(std::string_view text) {
  if (text.empty()) return std::nullopt;
  const UCell character = TakeUtf8(text);
  if (!text.empty() && text != "'") return std::nullopt;
  return Integer{character, -1};
}

}  // namespace

size_t AccumulateDigits(std::string_view text, UCell base, UDoubleCell& value) {
  size_t count = 0;
  for (; count < text.size() && DigitValue(text[count]) < base; ++count) {
    value = value * base + DigitValue(text[count]);
  }
  return count;
}

std::optional<Integer> ParseInteger(std::string_view text, UCell base) {
  if (Take(text, "'") != 0) return ParseCharacter(text);
  bool negative = Take(text, "-") != 0;
  if (const char prefix = Take(text, "#&$%")) {
    base = prefix == '$' ? 16 : prefix == '%' ? 2 : 10;
  } else if (base < 34 && (text.starts_with("0x") || text.starts_with("0X"))) {
    base = 16;
    text.remove_prefix(2);
  }
  if (!negative) negative = Take(text, "+-") == '-';

  UDoubleCell value = 0;
  size_t digits = 0;
  int decimals = -1;
  for (bool after_point = false;; after_point = true) {
    const size_t count = AccumulateDigits(text, base, value);
    text.remove_prefix(count);
    digits += count;
    if (after_point) decimals = static_cast<int>(count);
    if (Take(text, ".") == 0) break;
  }
  if (digits == 0 || !text.empty()) return std::nullopt;
  return Integer{static_cast<DoubleCell>(negative ? -value : value), decimals};
}

std::optional<double> ParseFloatLiteral(std::string_view text) {
  if (text.find_first_of("eE") == text.npos) return std::nullopt;
  return ParseFloat(text);
}

std::optional<double> ParseFloat(std::string_view text) {
  if (text.find_first_not_of(' ') == text.npos) return 0.0;
  std::string plain = Take(text, "+-") == '-' ? "-0" : "0";
  size_t digits = MoveDigits(text, plain);
  plain += '.';
  if (Take(text, ".") != 0) digits += MoveDigits(text, plain);
  Take(text, "eEdD");
  plain += Take(text, "+-") == '-' ? "0e-0" : "0e0";
  MoveDigits(text, plain);
  double value = 0;
  if (digits == 0 || !text.empty() || !absl::SimpleAtod(plain, &value)) {
    return std::nullopt;
  }
  return value;
}

}  // namespace forthsight::vm
