// All that the shared passes know of the processor. A back end fills it in.

#ifndef FORTHSIGHT_JIT_IR_PROCESSOR_H_
#define FORTHSIGHT_JIT_IR_PROCESSOR_H_

#include <cstdint>

namespace forthsight::jit {

struct Processor {
  // Those that values may have. Integer register 0 is where the top of the data
  // stack is handed over.
  int integer_registers;
  int float_registers;
  // An address is (register << shift) + displacement, within these bounds.
  int largest_shift;
  int64_t largest_displacement;
  // It can do Opcode::kFloatFloor and its two relatives.
  bool rounds_floats = true;
};

}  // namespace forthsight::jit

#endif  // FORTHSIGHT_JIT_IR_PROCESSOR_H_
