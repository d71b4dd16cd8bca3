// Intel's Skylake family decodes a jump anew each time if the jump, or the test
// that it fuses with, touches a 32-byte boundary. This assembler moves such
// jumps past the boundary. Its code must start at a multiple of 32.

#ifndef FORTHSIGHT_JIT_X64_PADDING_ASSEMBLER_H_
#define FORTHSIGHT_JIT_X64_PADDING_ASSEMBLER_H_

#include <asmjit/x86.h>

#include <cstddef>
#include <optional>

namespace forthsight::jit {

bool HostNeedsPadding();

class PaddingAssembler final : public asmjit::x86::Assembler {
 public:
  static constexpr size_t kBoundary = 32;

  PaddingAssembler(asmjit::CodeHolder* code, bool pads)
      : Assembler(code), pads_(pads) {}

  asmjit::Error _emit(asmjit::InstId id, const asmjit::Operand_& first,
                      const asmjit::Operand_& second,
                      const asmjit::Operand_& third,
                      const asmjit::Operand_* more) override;
  asmjit::Error bind(const asmjit::Label& label) override;

 private:
  void MakeRoom(size_t start, size_t jump_bytes);

  bool pads_;
  // Where the last instruction starts, if it is a test that can be moved.
  std::optional<size_t> test_;
};

}  // namespace forthsight::jit

#endif  // FORTHSIGHT_JIT_X64_PADDING_ASSEMBLER_H_
