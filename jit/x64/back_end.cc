// The x86-64 back end, as the runtime sees it.

#include "jit/runtime/back_end.h"

#include "jit/x64/abi.h"
#include "jit/x64/emit.h"
#include "jit/x64/padding_assembler.h"
#include "jit/x64/stubs.h"

namespace forthsight::jit {
namespace {

static_assert(CodeMemory::kAlignment % PaddingAssembler::kBoundary == 0);

class X64BackEnd final : public BackEnd, asmjit::ErrorHandler {
 public:
  explicit X64BackEnd(CodeMemory& memory) : memory_(memory) {}

  Processor processor() const override { return kProcessor; }

  Stubs MakeStubs(const Helpers& helpers, HostStack& host_stack) override {
    Stubs stubs{};
    const auto code = Assemble([&](x86::Assembler& assembler) {
      stubs = WriteStubs(assembler, memory_.next(), helpers, host_stack);
    });
    return code.empty() ? Stubs{} : stubs;
  }

  std::span<const char> Emit(const Function& function,
                             const Allocation& allocation,
                             const Linkage& linkage) override {
    return Assemble([&](x86::Assembler& assembler) {
      EmitFunction(assembler, function, allocation, linkage);
    });
  }

 private:
  template <typename Write>
  std::span<const char> Assemble(Write write) {
    const auto base = reinterpret_cast<uintptr_t>(memory_.next());
    holder_.reset();
    holder_.init(asmjit::Environment::host(), base);
    PaddingAssembler assembler(&holder_, pads_);
    failed_ = false;
    assembler.setErrorHandler(this);
    assembler.addEncodingOptions(asmjit::EncodingOptions::kOptimizedAlign |
                                 asmjit::EncodingOptions::kOptimizeForSize);
    write(assembler);
    if (failed_ || holder_.flatten() != asmjit::kErrorOk ||
        holder_.resolveUnresolvedLinks() != asmjit::kErrorOk ||
        holder_.relocateToBase(base) != asmjit::kErrorOk) {
      return {};
    }
    bytes_.resize(holder_.codeSize());
    holder_.copyFlattenedData(bytes_.data(), bytes_.size());
    return memory_.Add(bytes_);
  }

  void handleError(asmjit::Error /*error*/, const char* /*message*/,
                   asmjit::BaseEmitter* /*origin*/) override {
    failed_ = true;
  }

  CodeMemory& memory_;
  const bool pads_ = HostNeedsPadding();
  asmjit::CodeHolder holder_;
  std::vector<char> bytes_;
  bool failed_ = false;
};

}  // namespace

std::unique_ptr<BackEnd> BackEnd::ForHost(CodeMemory& memory) {
  return std::make_unique<X64BackEnd>(memory);
}

}  // namespace forthsight::jit
