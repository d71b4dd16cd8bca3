#include "jit/x64/padding_assembler.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

namespace forthsight::jit {
namespace {

namespace Inst = asmjit::x86::Inst;

// The most that the instruction can take if it is a jump of any kind, or 0.
size_t JumpBytes(asmjit::InstId id, const asmjit::Operand_& destination) {
  if (id == Inst::kIdRet) return 1;
  const bool jumps =
      id == Inst::kIdCall || (id >= Inst::kIdJa && id <= Inst::kIdJz);
  return !jumps ? 0 : destination.isMem() ? 8 : 6;
}

bool FusesWithJump(asmjit::InstId id) {
  return id == Inst::kIdCmp || id == Inst::kIdTest || id == Inst::kIdAdd ||
         id == Inst::kIdSub || id == Inst::kIdAnd;
}

bool DependsOnPlace(const asmjit::Operand_& operand) {
  return operand.isMem() && operand.as<asmjit::x86::Mem>().hasBaseLabel();
}

}  // namespace

bool HostNeedsPadding() {
  constexpr std::array<uint32_t, 7> kModels = {0x4e, 0x55, 0x5e, 0x8e,
                                               0x9e, 0xa5, 0xa6};
  const asmjit::CpuInfo& cpu = asmjit::CpuInfo::host();
  return cpu.isVendor("INTEL") && cpu.familyId() == 6 &&
         std::count(kModels.begin(), kModels.end(), cpu.modelId()) > 0;
}

asmjit::Error PaddingAssembler::_emit(asmjit::InstId id,
                                      const asmjit::Operand_& first,
                                      const asmjit::Operand_& second,
                                      const asmjit::Operand_& third,
                                      const asmjit::Operand_* more) {
  if (const size_t bytes = pads_ ? JumpBytes(id, first) : 0; bytes > 0) {
    MakeRoom(test_.value_or(offset()), bytes);
  }
  test_.reset();
  if (FusesWithJump(id) && !DependsOnPlace(first) && !DependsOnPlace(second)) {
    test_ = offset();
  }
  return Assembler::_emit(id, first, second, third, more);
}

asmjit::Error PaddingAssembler::bind(const asmjit::Label& label) {
  test_.reset();
  return Assembler::bind(label);
}

void PaddingAssembler::MakeRoom(size_t start, size_t jump_bytes) {
  if (start / kBoundary == (offset() + jump_bytes) / kBoundary) return;
  const std::vector<uint8_t> test(bufferData() + start, bufferPtr());
  setOffset(start);
  align(asmjit::AlignMode::kCode, kBoundary);
  if (!test.empty()) embed(test.data(), test.size());
}

}  // namespace forthsight::jit
