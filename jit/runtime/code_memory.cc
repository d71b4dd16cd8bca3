#include "jit/runtime/code_memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>

#include "vm/engine/cell.h"

namespace forthsight::jit {
namespace {

constexpr size_t kCapacity = size_t{128} << 20;
constexpr size_t kPageBytes = 4096;

}  // namespace

CodeMemory::CodeMemory() {
  void* start = mmap(nullptr, kCapacity, PROT_NONE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  start_ = start == MAP_FAILED ? nullptr : static_cast<char*>(start);
}

CodeMemory::~CodeMemory() {
  if (start_ != nullptr) munmap(start_, kCapacity);
}

std::span<const char> CodeMemory::Add(std::span<const char> code) {
  if (start_ == nullptr || code.size() > kCapacity - used_) return {};
  char* const copy = start_ + used_;
  char* const page = start_ + used_ / kPageBytes * kPageBytes;
  const size_t length = copy + code.size() - page;
  if (mprotect(page, length, PROT_READ | PROT_WRITE) != 0) return {};
  std::copy(code.begin(), code.end(), copy);
  if (mprotect(page, length, PROT_READ | PROT_EXEC) != 0) {
    // A system that forbids this does so from the start. Later, the page would
    // hold code that is waiting to be returned to.
    if (used_ != 0) std::abort();
    return {};
  }
  used_ = vm::Aligned(used_ + code.size(), kAlignment);
  return {copy, code.size()};
}

}  // namespace forthsight::jit
