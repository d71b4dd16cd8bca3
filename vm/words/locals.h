// Declaring locals, for closures as well.

#ifndef FORTHSIGHT_VM_WORDS_LOCALS_H_
#define FORTHSIGHT_VM_WORDS_LOCALS_H_

#include <initializer_list>
#include <string_view>
#include <vector>

#include "vm/engine/cell.h"
#include "vm/text/compiler.h"

namespace forthsight::vm {

class Vm;

// A local that takes its first value from a stack.
struct Argument {
  Local local;
  // The built-ins that move such a value from and to memory. A buffer has none.
  std::string_view fetch;
  std::string_view store;
  UCell bytes;
};

struct Declared {
  std::vector<Argument> arguments;
  // Which name ended the list.
  std::string_view end;
};

// Adds the locals in the source, up to one of `ends`, and compiles nothing.
Declared ParseLocals(Vm& vm, std::initializer_list<std::string_view> ends);
// Compiles the taking of its first value.
void Initialise(Vm& vm, const Argument& argument);
// Adds a local that gives the address of this many bytes.
Local AddAddressedLocal(Vm& vm, std::string_view name, UCell bytes);

}  // namespace forthsight::vm

#endif  // FORTHSIGHT_VM_WORDS_LOCALS_H_
