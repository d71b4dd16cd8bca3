// A VM for tests: its input is a string, and its output is kept.

#ifndef FORTHSIGHT_VM_TESTING_SANDBOX_H_
#define FORTHSIGHT_VM_TESTING_SANDBOX_H_

#include <cstdio>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "vm/vm.h"

namespace forthsight::vm {

class Sandbox {
 public:
  // The options' streams are replaced. Without an engine it has the plain one.
  explicit Sandbox(std::unique_ptr<Engine> engine = nullptr,
                   Options options = {}, std::string_view input = "");
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;
  ~Sandbox();

  Vm& vm() { return *vm_; }

  // Interprets the text as the source "test", and gives the code of an uncaught
  // THROW, or 0.
  Cell Run(std::string_view text);
  // All that has been written to the standard output and error.
  std::string Output();
  // For a log that is to be part of Output().
  FILE* log() { return output_; }
  // Deepest first.
  std::vector<Cell> Stack(int stack = kDataStack);

 private:
  char* written_ = nullptr;
  size_t written_size_ = 0;
  FILE* output_;
  std::unique_ptr<Vm> vm_;
};

}  // namespace forthsight::vm

#endif  // FORTHSIGHT_VM_TESTING_SANDBOX_H_
