// Defining words with a data field, for the word sets that have their own
// kinds.

#ifndef FORTHSIGHT_VM_WORDS_CORE_DEFINING_H_
#define FORTHSIGHT_VM_WORDS_CORE_DEFINING_H_

#include "vm/engine/cell.h"
#include "vm/engine/ops.h"
#include "vm/text/compiler.h"

namespace forthsight::vm {

class Vm;

// Defines the next name as `op` on its data field, which is at the aligned
// HERE. The caller allots the field. With Op::kLiteral this is CREATE; with
// kFetchAt, kTwoFetchAt or kFFetchAt it is a value that TO can change.
WordId DefineWithBody(Vm& vm, Op op);

// The word that IMMEDIATE and its like change. Throws if there is none.
WordId LatestWord(Vm& vm);

// The word if it is a colon definition, or else a new one that runs it.
WordId AsColon(Vm& vm, WordId word);

// Makes `word` push its data field and then run the colon definition `code`.
// Throws unless the word's action may still change.
void SetDoes(Vm& vm, WordId word, WordId code);

// Begins a definition with no name, and leaves the latest word as it is.
void BeginNameless(Vm& vm, Compiler::Ending ending);

}  // namespace forthsight::vm

#endif  // FORTHSIGHT_VM_WORDS_CORE_DEFINING_H_
