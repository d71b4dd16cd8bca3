// Runs a VM's hot words as machine code. It changes only how fast a program
// runs, whatever the profile says.

#ifndef FORTHSIGHT_JIT_JIT_H_
#define FORTHSIGHT_JIT_JIT_H_

#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>

#include "jit/profile_uses.h"

namespace forthsight::profile {
struct Profile;
}
namespace forthsight::vm {
class Vm;
}

namespace forthsight::jit {

enum class Mode : uint8_t {
  kNone,
  // What the profile saw to be hot when it is first run, and anything else once
  // it has been run often.
  kHot,
  // Each word when it is first run, with no profile.
  kAll,
};

struct Options {
  Mode mode = Mode::kHot;
  // May be null. It must outlast the compiler.
  const profile::Profile* profile = nullptr;
  ProfileUses uses;
  // If set, these are told what is compiled: in words, and as perf's map has
  // it.
  FILE* log = nullptr;
  FILE* perf_map = nullptr;
  // The IR of the word with this name or key is written to `dump`.
  std::string dump_word;
  FILE* dump = nullptr;
  // Check the IR after each pass.
#ifdef NDEBUG
  bool verify = false;
#else
  bool verify = true;
#endif
  // How often something must happen before it is worth a compilation. Tests
  // lower it.
  uint32_t patience = 100;
  // A run of compiled code that returns sooner than this was not worth
  // entering.
  int64_t short_run_nanoseconds = 40;
};

struct Statistics {
  uint64_t regions = 0;
  uint64_t refusals = 0;
  uint64_t code_bytes = 0;
  // How often the engine has run compiled code, and that has handed back.
  uint64_t runs = 0;
  uint64_t exits = 0;
  uint64_t nanoseconds = 0;
};

class NativeCompiler {
 public:
  // Becomes an observer of `vm`, which must have the plain engine or be
  // recording, and must not run once the result is gone. Gives null for
  // Mode::kNone, and where there can be no machine code: the VM then
  // interprets.
  static std::unique_ptr<NativeCompiler> Attach(vm::Vm& vm,
                                                const Options& options);

  virtual ~NativeCompiler() = default;
  virtual const Statistics& statistics() const = 0;
};

}  // namespace forthsight::jit

#endif  // FORTHSIGHT_JIT_JIT_H_
