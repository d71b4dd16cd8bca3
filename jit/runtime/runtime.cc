// Passes control between the engine and compiled code, and serves that code as
// it runs.

#include <new>
#include <utility>

#include "jit/jit.h"
#include "jit/runtime/entries.h"
#include "jit/runtime/frame_watch.h"
#include "vm/vm.h"

namespace forthsight::jit {
namespace {

using vm::Cell;
using vm::kDataStack;
using vm::kReturnStack;
using vm::SiteId;

// Deeper calls hand back, which empties the host's stack.
constexpr uintptr_t kHostStackBytes = 512 << 10;

class Runtime final : public NativeCompiler, vm::Observer, vm::Accelerator {
 public:
  Runtime(vm::Vm& vm, const Options& options)
      : vm_(vm), machine_(vm.machine()), entries_(vm, options, MakeHelpers()) {
    vm.AddObserver(this);
  }
  ~Runtime() override { vm_.RemoveObserver(this); }

  const Statistics& statistics() const override {
    return entries_.statistics();
  }

 private:
  Helpers MakeHelpers() {
    return {this,
            [](void* self, Gate* gate) -> const Gate* {
              return static_cast<Runtime*>(self)->CompileCallee(
                  *static_cast<Entry*>(gate));
            },
            [](void* self, const SlowSite* site) {
              return static_cast<Runtime*>(self)->SlowStep(*site);
            },
            [](void* self, Cell token) {
              return static_cast<Runtime*>(self)->CallIndirect(token);
            },
            [](void* self, uint32_t exit, const vm::UCell* homes) {
              static_cast<Runtime*>(self)->TakeExit(exit, homes);
            }};
  }

  void OnCode(vm::CodeId code) override { entries_.Add(code, this); }

  // The engine would pass over an entry that it is handed back at, so that is
  // tried here. It is how an inner loop leads to its outer one.
  Cell Enter() override {
    for (;;) {
      const SiteId site = machine_.site;
      const Cell code = Run(*entries_.At(site));
      if (code != 0 || machine_.site == site ||
          entries_.At(machine_.site) == nullptr) {
        return code;
      }
    }
  }

  Cell Run(Entry& entry) {
    if (!entries_.Visit(entry)) return 0;
    int64_t& return_depth = machine_.depth[kReturnStack];
    if (entry.kind == EntryKind::kWord && return_depth == 0) return 0;
    if (HostStack& host_stack = entries_.host_stack();
        host_stack.entered_at == 0) {
      host_stack.limit =
          reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) -
          kHostStackBytes;
    }
    ++entries_.statistics().runs;
    if (!entries_.stubs().enter(&machine_, &entry))
      return std::exchange(thrown_, 0);

    // The token is the engine's, and could be any cell.
    const vm::UCell past_finish =
        machine_.stack(kReturnStack)[return_depth - 1] -
        ReturnToken(vm::kFinishSite);
    machine_.site = entry.site;
    if (past_finish >= machine_.last_site) return vm::kInvalidAddress;
    --return_depth;
    machine_.site = vm::kFinishSite + vm::Signed(past_finish);
    return 0;
  }

  const Gate* CompileCallee(Entry& entry) {
    if (entries_.Compile(entry)) return &entry;
    machine_.site = entry.site;
    return nullptr;
  }

  // Has the engine do the instruction. Compiled code can go on after it only if
  // the frames that it knows of are as they were.
  const Gate* SlowStep(const SlowSite& slow) {
    const SiteId site = slow.site;
    FrameWatch watch(machine_);
    FrameWatch* const outer = std::exchange(watch_, &watch);
    machine_.site = site;
    if (slow.function == nullptr) {
      thrown_ = vm_.engine().StepCarefully(slow.action);
    } else {
      try {
        (*slow.function)(vm_);
        machine_.site = site + 1;
      } catch (const vm::Throw& thrown) {
        thrown_ = thrown.code;
      } catch (const std::bad_alloc&) {
        thrown_ = vm::kDictionaryOverflow;
      }
    }
    watch_ = outer;
    const bool usual =
        thrown_ == 0 && machine_.site == site + 1 && watch.Intact();
    return usual ? &entries_.stubs().just_return : nullptr;
  }

  void OnStart(vm::WordId /*word*/) override {
    if (watch_ != nullptr) watch_->Remember();
  }

  // The site of the indirect call whose return token is on top.
  SiteId CallingSite() const {
    const vm::UCell token =
        machine_.stack(kReturnStack)[machine_.depth[kReturnStack] - 1];
    return static_cast<SiteId>(token - vm::kReturnTokenBase - 1);
  }

  // The caller has taken the token and pushed its return, as for a call.
  const Gate* CallIndirect(Cell token) {
    const vm::WordId word = vm_.dictionary().Executable(token);
    if (word != vm::kNoWord && token == ExecutionToken(word)) {
      const Gate* gate = entries_.GateOf(word, CallingSite());
      if (gate != nullptr && machine_.depth[kDataStack] < machine_.stack_cells)
        return gate;
    }
    return PerformCarefully(word);
  }

  const Gate* PerformCarefully(vm::WordId word) {
    const SiteId site = CallingSite();
    int64_t& return_depth = machine_.depth[kReturnStack];
    const int64_t depth = return_depth--;
    machine_.target = word;
    const vm::Action action =
        word == vm::kNoWord ? vm::Action{} : vm_.dictionary().ActionOf(word);
    if (SlowStep({site, action, nullptr}) != nullptr) {
      ++return_depth;
      return &entries_.stubs().just_return;
    }
    const bool called = thrown_ == 0 && return_depth == depth &&
                        CallingSite() == site && machine_.site != site + 1;
    return called ? entries_.At(machine_.site) : nullptr;
  }

  void TakeExit(uint32_t number, const vm::UCell* homes) {
    const Entry& entry = entries_.TakeExit(number, homes);
    // A primitive pushes no token, and compiled code cannot be returned to now.
    if (entry.kind == EntryKind::kPrimitive &&
        PerformCarefully(entry.primitive) != nullptr) {
      --machine_.depth[kReturnStack];
    }
  }

  vm::Vm& vm_;
  vm::Machine& machine_;
  Entries entries_;
  // The code to give the engine on handing back.
  Cell thrown_ = 0;
  // Of the innermost slow step.
  FrameWatch* watch_ = nullptr;
};

}  // namespace

std::unique_ptr<NativeCompiler> NativeCompiler::Attach(vm::Vm& vm,
                                                       const Options& options) {
  if (options.mode == Mode::kNone) return nullptr;
  return std::make_unique<Runtime>(vm, options);
}

}  // namespace forthsight::jit
