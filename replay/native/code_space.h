// Holds machine code. Its pages are mapped twice, once to write and once to
// run, so none is both writable and executable.

#ifndef FORTHSIGHT_REPLAY_NATIVE_CODE_SPACE_H_
#define FORTHSIGHT_REPLAY_NATIVE_CODE_SPACE_H_

#include <asmjit/x86.h>

#include <cstddef>
#include <span>

namespace forthsight::native {

class CodeSpace {
 public:
  CodeSpace() : runtime_(&kParameters) {}

  // Gives the code that `write(assembler)` writes, or none if that fails.
  template <typename Write>
  std::span<const char> Add(Write write) {
    holder_.reset();
    holder_.init(runtime_.environment());
    asmjit::x86::Assembler assembler(&holder_);
    Failure failure;
    assembler.setErrorHandler(&failure);
    write(assembler);
    void* start = nullptr;
    if (failure.seen || runtime_.add(&start, &holder_) != asmjit::kErrorOk)
      return {};
    return {static_cast<const char*>(start), holder_.codeSize()};
  }

  // Of a label in the code that was added last.
  size_t OffsetOf(const asmjit::Label& label) const {
    return holder_.labelOffsetFromBase(label);
  }

 private:
  struct Failure : asmjit::ErrorHandler {
    void handleError(asmjit::Error /*error*/, const char* /*message*/,
                     asmjit::BaseEmitter* /*origin*/) override {
      seen = true;
    }
    bool seen = false;
  };

  static constexpr asmjit::JitAllocator::CreateParams kParameters = {
      .options = asmjit::JitAllocatorOptions::kUseDualMapping,
      .blockSize = 1 << 20};

  asmjit::JitRuntime runtime_;
  asmjit::CodeHolder holder_;
};

}  // namespace forthsight::native

#endif  // FORTHSIGHT_REPLAY_NATIVE_CODE_SPACE_H_
