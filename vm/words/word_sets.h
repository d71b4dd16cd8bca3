// The built-in words, a set to a file, and how a set adds them.

#ifndef FORTHSIGHT_VM_WORDS_WORD_SETS_H_
#define FORTHSIGHT_VM_WORDS_WORD_SETS_H_

#include <string_view>

#include "vm/engine/cell.h"
#include "vm/text/compiler.h"
#include "vm/text/dictionary.h"

namespace forthsight::vm {

class Vm;

// The sizes of PAD and of the buffer for pictured numeric output.
inline constexpr Cell kPadBytes = 4096;
inline constexpr Cell kHoldBytes = 4096;

// Adds built-in words to the current word list. Built-in names are unique.
class WordSet {
 public:
  explicit WordSet(Vm& vm) : vm_(vm) {}

  Vm& vm() const { return vm_; }

  WordId Add(std::string_view name, HostFunction function);
  WordId Immediate(std::string_view name, HostFunction function);
  // Immediate, and an error when interpreted.
  WordId Compiling(std::string_view name, HostFunction function);
  // A word that is one instruction, and so needs no call of C++.
  WordId Primitive(std::string_view name, Action action);
  WordId Constant(std::string_view name, Cell value);
  // Gives its address.
  Address Variable(std::string_view name, Cell value = 0);
  // Another name for a built-in. It is an event of its own.
  WordId Alias(std::string_view name, std::string_view original);
  // Says what a run-time name does where it is compiled with Op::kHost.
  void Implement(Runtime name, HostFunction function);

  // An earlier built-in. Only for use while the sets are being added.
  WordId BuiltIn(std::string_view name) const;

 private:
  Vm& vm_;
};

// Adds them all.
void AddWordSets(Vm& vm);

void AddCore(WordSet& words);
void AddCoreCompiling(WordSet& words);
void AddCoreControl(WordSet& words);
void AddCoreDefining(WordSet& words);
void AddCoreParsing(WordSet& words);
void AddCoreStrings(WordSet& words);
void AddNumberInput(WordSet& words);
void AddNumberOutput(WordSet& words);
void AddDouble(WordSet& words);
void AddEnvironment(WordSet& words);
void AddFacility(WordSet& words);
void AddFile(WordSet& words);
void AddFloating(WordSet& words);
void AddFloatingOutput(WordSet& words);
void AddLocals(WordSet& words);
void AddMemoryAllocation(WordSet& words);
void AddSearchOrder(WordSet& words);
void AddString(WordSet& words);
void AddStructures(WordSet& words);
void AddTools(WordSet& words);
void AddBlock(WordSet& words);
void AddExtendedCharacter(WordSet& words);
void AddSee(WordSet& words);
void AddObsolescent(WordSet& words);
void AddProcess(WordSet& words);
void AddException(WordSet& words);
void AddIncluding(WordSet& words);
void AddInterpreterControl(WordSet& words);
void AddNameTokens(WordSet& words);
void AddStackPointer(WordSet& words);
void AddGforth(WordSet& words);

}  // namespace forthsight::vm

#endif  // FORTHSIGHT_VM_WORDS_WORD_SETS_H_
