#include "vm/engine/machine.h"

#include <sys/mman.h>

#include <new>

namespace forthsight::vm {
namespace {

size_t ReservationBytes(uint64_t memory_span) {
  constexpr size_t kEndMargin = 4096;
  return Machine::kMemoryOffset + kLowestAddress + memory_span + kEndMargin;
}

}  // namespace

Machine::Owner Machine::Reserve(uint64_t memory_bytes, uint64_t stack_cells) {
  const uint64_t span = Aligned(memory_bytes + stack_cells * kCellSize, 4096);
  void* start = mmap(nullptr, ReservationBytes(span), PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) return nullptr;
  Owner machine(new (start) Machine);
  machine->memory_span = span;
  machine->stack_cells = Signed(stack_cells);
  machine->return_check = machine->stack_cells;
  return machine;
}

void Machine::Unmap::operator()(Machine* machine) const {
  munmap(machine, ReservationBytes(machine->memory_span));
}

}  // namespace forthsight::vm
