// What several word sets do with text: UTF-8, escapes, padding and copies.

#ifndef FORTHSIGHT_VM_WORDS_TEXT_H_
#define FORTHSIGHT_VM_WORDS_TEXT_H_

#include <string>
#include <string_view>

#include "vm/cell.h"

namespace forthsight::vm {

class Vm;

inline constexpr UCell kLastCodePoint = 0x10'ffff;

// Throws if the number is no code point.
std::string EncodeUtf8(UCell code_point);
// The length of the character that begins with this byte; 1 if none does.
size_t Utf8Length(char lead);
bool IsUtf8Continuation(char byte);
// Takes the first character. A byte that begins none stands for itself, so that
// text in Latin-1 passes through. `text` must not be empty.
UCell TakeUtf8(std::string_view& text);

// Parses up to an unescaped quote, as S\" does.
std::string ParseEscaped(Vm& vm);
// As PARSE-NAME, but reads more lines if need be. Empty at the source's end.
std::string_view ParseNameAcrossLines(Vm& vm);
// Compares names as the dictionary does.
bool SameName(std::string_view a, std::string_view b);

void TypeSpaces(Vm& vm, Cell count);

// Copies the text to a new block of the heap, which the program may FREE.
std::string_view AllocateCopy(Vm& vm, std::string_view text);

}  // namespace forthsight::vm

#endif  // FORTHSIGHT_VM_WORDS_TEXT_H_
