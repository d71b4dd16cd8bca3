// Holds machine code. A page is writable while code is copied to it, and only
// then executable. The memory is anonymous, as perf needs it to be for its map.

#ifndef FORTHSIGHT_JIT_RUNTIME_CODE_MEMORY_H_
#define FORTHSIGHT_JIT_RUNTIME_CODE_MEMORY_H_

#include <cstddef>
#include <span>

namespace forthsight::jit {

class CodeMemory {
 public:
  // Each piece of code starts at a multiple of this.
  static constexpr size_t kAlignment = 32;

  CodeMemory();
  CodeMemory(const CodeMemory&) = delete;
  CodeMemory& operator=(const CodeMemory&) = delete;
  ~CodeMemory();

  // Where the next piece will be.
  const char* next() const { return start_ + used_; }
  // Gives the copy, or nothing if it cannot be mapped.
  std::span<const char> Add(std::span<const char> code);

 private:
  // Null if the reservation failed.
  char* start_;
  size_t used_ = 0;
};

}  // namespace forthsight::jit

#endif  // FORTHSIGHT_JIT_RUNTIME_CODE_MEMORY_H_
