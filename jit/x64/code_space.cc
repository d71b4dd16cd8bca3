#include "jit/x64/code_space.h"

#include <sys/mman.h>

#include <cstdint>
#include <cstdlib>

#include "jit/x64/padding_assembler.h"
#include "vm/engine/cell.h"

namespace forthsight::jit {
namespace {

constexpr size_t kCapacity = size_t{128} << 20;
constexpr size_t kPageBytes = 4096;

struct Failure : asmjit::ErrorHandler {
  void handleError(asmjit::Error /*error*/, const char* /*message*/,
                   asmjit::BaseEmitter* /*origin*/) override {
    seen = true;
  }
  bool seen = false;
};

}  // namespace

CodeSpace::CodeSpace() {
  void* start = mmap(nullptr, kCapacity, PROT_NONE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  start_ = start == MAP_FAILED ? nullptr : static_cast<char*>(start);
}

CodeSpace::~CodeSpace() {
  if (start_ != nullptr) munmap(start_, kCapacity);
}

std::span<const char> CodeSpace::Add(
    const std::function<void(asmjit::x86::Assembler&)>& write) {
  if (start_ == nullptr) return {};
  char* const code = start_ + used_;
  holder_.reset();
  holder_.init(asmjit::Environment::host(), reinterpret_cast<uintptr_t>(code));
  PaddingAssembler assembler(&holder_, HostNeedsPadding());
  Failure failure;
  assembler.setErrorHandler(&failure);
  assembler.addEncodingOptions(asmjit::EncodingOptions::kOptimizedAlign |
                               asmjit::EncodingOptions::kOptimizeForSize);
  write(assembler);
  if (failure.seen || holder_.flatten() != asmjit::kErrorOk ||
      holder_.resolveUnresolvedLinks() != asmjit::kErrorOk ||
      holder_.relocateToBase(reinterpret_cast<uintptr_t>(code)) !=
          asmjit::kErrorOk) {
    return {};
  }
  const size_t size = holder_.codeSize();
  if (size > kCapacity - used_) return {};

  char* const page = start_ + used_ / kPageBytes * kPageBytes;
  const size_t length = code + size - page;
  if (mprotect(page, length, PROT_READ | PROT_WRITE) != 0) return {};
  holder_.copyFlattenedData(code, size);
  if (mprotect(page, length, PROT_READ | PROT_EXEC) != 0) {
    // A system that forbids this does so from the start. Later, the page would
    // hold code that is waiting to be returned to.
    if (used_ != 0) std::abort();
    return {};
  }
  used_ = vm::Aligned(used_ + size, PaddingAssembler::kBoundary);
  return {code, size};
}

}  // namespace forthsight::jit
