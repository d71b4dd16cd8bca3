// The recorder's hot path: it counts events, and notes branches and targets in
// two plain buffers. Nothing here checks for room. The recorder grants a number
// of events that the buffers and the shadow stack can take, and the engine asks
// for more at its first call, return or loop after they are spent.

#ifndef FORTHSIGHT_TRACE_RECORDING_PROBE_H_
#define FORTHSIGHT_TRACE_RECORDING_PROBE_H_

#include <cstdint>
#include <memory>

#include "vm/engine/cell.h"
#include "vm/engine/engine.h"
#include "vm/engine/machine.h"
#include "vm/engine/probe.h"
#include "vm/engine/shadow_stack.h"

namespace forthsight::trace {

struct RecordingProbe {
  struct Hot : vm::NoProbe::Hot {
    // So that a timer sample falls in the definition that took the time.
    static constexpr bool kChecksAtReturn = true;

    void Event(const vm::Instruction*) { --granted; }
    void Target(vm::WordId word) {
      *next_target++ = word;
      --granted;
    }
    void Branch(bool taken) { *next_branch++ = taken; }
    void Call(vm::SiteId return_site) { *++top = return_site; }
    bool Return(vm::SiteId to) {
      if (*top != to) [[unlikely]]
        return false;
      --top;
      return true;
    }
    bool WantsAttention() const { return granted < 0; }

    int64_t granted = 0;
    bool* next_branch = nullptr;
    vm::WordId* next_target = nullptr;
    vm::SiteId* top = nullptr;
  };

  Hot Load() {
    hot.top = calls->top;
    return hot;
  }
  void Store(Hot stored) {
    hot = stored;
    calls->top = hot.top;
    if (hot.WantsAttention()) machine->Post(vm::kRequestAttention);
  }

  Hot hot;
  vm::ShadowStack* calls = nullptr;
  vm::Machine* machine = nullptr;
};

// The probe must outlast the engine's runs.
std::unique_ptr<vm::Engine> MakeRecordingEngine(RecordingProbe& probe);

}  // namespace forthsight::trace

#endif  // FORTHSIGHT_TRACE_RECORDING_PROBE_H_
