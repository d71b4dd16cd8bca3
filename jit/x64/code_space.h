// Holds machine code. A page is writable while code is copied to it, and only
// then executable. The memory is anonymous, as perf needs it to be for its map.

#ifndef FORTHSIGHT_JIT_X64_CODE_SPACE_H_
#define FORTHSIGHT_JIT_X64_CODE_SPACE_H_

#include <asmjit/x86.h>

#include <cstddef>
#include <functional>
#include <span>

namespace forthsight::jit {

class CodeSpace {
 public:
  CodeSpace();
  CodeSpace(const CodeSpace&) = delete;
  CodeSpace& operator=(const CodeSpace&) = delete;
  ~CodeSpace();

  // Gives the code that `write` writes, or none if it cannot be mapped.
  std::span<const char> Add(
      const std::function<void(asmjit::x86::Assembler&)>& write);

  // Of a label in the code that was added last.
  size_t OffsetOf(const asmjit::Label& label) const {
    return holder_.labelOffsetFromBase(label);
  }

 private:
  // Null if the reservation failed.
  char* start_;
  size_t used_ = 0;
  asmjit::CodeHolder holder_;
};

}  // namespace forthsight::jit

#endif  // FORTHSIGHT_JIT_X64_CODE_SPACE_H_
