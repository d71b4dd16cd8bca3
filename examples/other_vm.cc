// A tiny VM that is not Forth writes its trace, so that `forthsight sequences`
// can tell its author which instructions to fuse.
//
//   other_vm TRACE

#include <cstdint>
#include <iostream>
#include <vector>

#include "forthsight/trace_writer.h"

namespace {

enum Op { kAdd, kDecrement, kJumpIfNotZero, kHalt };
constexpr const char* kNames[] = {"ADD", "DEC", "JNZ", "HALT"};

// Adds up the numbers from `counter` down to 1.
int64_t Run(int64_t counter, forthsight::TraceWriter& trace) {
  std::vector<forthsight::TraceWriter::Word> words;
  for (const char* name : kNames) words.push_back(trace.Define(name));

  constexpr Op kProgram[] = {kAdd, kDecrement, kJumpIfNotZero, kHalt};
  int64_t sum = 0;
  for (const Op* next = kProgram;;) {
    trace.Add(words[*next]);
    switch (*next++) {
      case kAdd:
        sum += counter;
        break;
      case kDecrement:
        --counter;
        break;
      case kJumpIfNotZero:
        if (counter != 0) next = kProgram;
        break;
      case kHalt:
        return sum;
    }
  }
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw forthsight::Error("usage: other_vm TRACE");
  forthsight::TraceWriter trace(argv[1]);
  std::cout << Run(1000, trace) << "\n";
  trace.Close();
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
