#include "vm/testing/sandbox.h"

#include <cstdlib>
#include <utility>

namespace forthsight::vm {

Sandbox::Sandbox(std::unique_ptr<Engine> engine, Options options,
                 std::string_view input)
    : input_(fmemopen(nullptr, input.size() + 1, "w+")),
      output_(open_memstream(&written_, &written_size_)) {
  if (!input.empty()) fwrite(input.data(), 1, input.size(), input_);
  rewind(input_);
  options.input = input_;
  options.output = options.errors = output_;
  vm_ = Vm::Create(std::move(options), std::move(engine));
}

Sandbox::~Sandbox() {
  vm_.reset();
  fclose(input_);
  fclose(output_);
  free(written_);
}

Cell Sandbox::Run(std::string_view text) {
  const Outcome outcome = vm_->RunText("test", text);
  return outcome.kind == Outcome::kThrown ? outcome.code : 0;
}

std::string Sandbox::Output() {
  fflush(output_);
  return {written_, written_size_};
}

std::vector<Cell> Sandbox::Stack(int stack) {
  const UCell* cells = vm_->machine().stack(stack);
  return {cells, cells + vm_->machine().depth[stack]};
}

}  // namespace forthsight::vm
