// The build for processors other than x86-64.

#include "replay/native/native.h"

namespace forthsight::native {

std::unique_ptr<NativeCompiler> NativeCompiler::Attach(
    vm::Vm& /*vm*/, const Options& /*options*/) {
  return nullptr;
}

}  // namespace forthsight::native
