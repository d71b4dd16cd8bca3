// The families of late words (see vm/text/late_words.h). One that extends a
// word set is in that set's file, and the others are in this folder.

#ifndef FORTHSIGHT_VM_WORDS_GFORTH_FAMILIES_H_
#define FORTHSIGHT_VM_WORDS_GFORTH_FAMILIES_H_

#include <cstdint>
#include <string_view>

#include "vm/engine/cell.h"
#include "vm/text/late_words.h"

namespace forthsight::vm {

class Vm;

// Declares them all.
void DeclareFamilies(LateWords& words);

void DeclareArithmetic(LateWords& words);
void DeclareClosures(LateWords& words);
void DeclareControl(LateWords& words);
void DeclareDebugging(LateWords& words);
void DeclareDefining(LateWords& words);
void DeclareFloatingOutput(LateWords& words);
void DeclareHeapStrings(LateWords& words);
void DeclareIncluding(LateWords& words);
void DeclareMemory(LateWords& words);
void DeclareNameTokens(LateWords& words);
void DeclareOutput(LateWords& words);
void DeclareStackPointer(LateWords& words);
void DeclareSystem(LateWords& words);
void DeclareText(LateWords& words);
void DeclareValues(LateWords& words);
void DeclareVocabularies(LateWords& words);

// A block of the heap.
Address AllocateOrThrow(Vm& vm, UCell bytes);
// $+!
void AppendToHeapString(Vm& vm, Address variable, std::string_view text);
// Where .S and its relatives begin, on a stack of this depth.
int64_t FirstItemShown(Vm& vm, int64_t depth);

}  // namespace forthsight::vm

#endif  // FORTHSIGHT_VM_WORDS_GFORTH_FAMILIES_H_
