#include "vm/text/utf8.h"

#include <algorithm>
#include <bit>

#include "vm/engine/throw.h"

namespace forthsight::vm {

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

}  // namespace forthsight::vm
