// The IR as text, for people and for tests. docs/compiler.md shows how to read
// it.

#ifndef FORTHSIGHT_JIT_IR_PRINTER_H_
#define FORTHSIGHT_JIT_IR_PRINTER_H_

#include <cstdint>
#include <functional>
#include <string>

#include "jit/ir/ir.h"

namespace forthsight::jit {

// How to write what belongs to the program.
struct Names {
  std::function<std::string(vm::SiteId site)> site;
  // A token or an address by its word's name, and anything else as a number.
  std::function<std::string(int64_t constant)> constant;
};

// Values and blocks are numbered in the order in which they are printed.
std::string Print(const Function& function, const Names& names,
                  bool with_exits = true);

}  // namespace forthsight::jit

#endif  // FORTHSIGHT_JIT_IR_PRINTER_H_
