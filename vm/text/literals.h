// What the text interpreter makes of a name that is no word: a number, a
// "string", a `token, a ->value and the like.

#ifndef FORTHSIGHT_VM_TEXT_LITERALS_H_
#define FORTHSIGHT_VM_TEXT_LITERALS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "vm/engine/cell.h"

namespace forthsight::vm {

class Vm;

enum class Use : uint8_t { kInterpret, kCompile, kPostpone };

// Gives false if the name is no number.
bool TakeNumber(Vm& vm, std::string_view name, Use use);
// For a name in the input buffer that is neither in the search order nor a
// number. Gives its word, or else takes it as a literal and gives kNoWord, or
// else throws.
WordId FindLateOrTakeLiteral(Vm& vm, std::string_view name, Use use);
// Finds vocabulary:name, or gives kNoWord.
WordId FindQualified(Vm& vm, std::string_view name);
std::optional<WordListId> VocabularyList(Vm& vm, WordId vocabulary);

// POSTPONE, for a name in the input buffer. A local stands for its value.
void PostponeName(Vm& vm, std::string_view name);

void UseString(Vm& vm, std::string_view text, Use use);
// Parses up to an unescaped quote, as S\" does.
std::string ParseEscaped(Vm& vm);

}  // namespace forthsight::vm

#endif  // FORTHSIGHT_VM_TEXT_LITERALS_H_
