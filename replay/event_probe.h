// The probe for everything that the word probe cannot do: it hands each event
// and each call and return to a listener. That costs a call for each, but the
// listener is free to be as slow and as readable as it likes.

#ifndef FORTHSIGHT_REPLAY_EVENT_PROBE_H_
#define FORTHSIGHT_REPLAY_EVENT_PROBE_H_

#include <memory>

#include "vm/engine/cell.h"
#include "vm/engine/engine.h"
#include "vm/engine/machine.h"
#include "vm/engine/probe.h"

namespace forthsight::replay {

// vm/engine/probe.h says what each of these means.
class EventListener {
 public:
  virtual ~EventListener() = default;

  virtual void OnEvent(const vm::Instruction* instruction) = 0;
  virtual void OnTarget(vm::WordId word) = 0;
  virtual void OnCall(vm::SiteId return_site) = 0;
  virtual bool OnReturn(vm::SiteId to) = 0;
};

struct EventProbe {
  struct Hot : vm::NoProbe::Hot {
    void Event(const vm::Instruction* instruction) const {
      listener->OnEvent(instruction);
    }
    void Target(vm::WordId word) const { listener->OnTarget(word); }
    void Call(vm::SiteId return_site) const { listener->OnCall(return_site); }
    bool Return(vm::SiteId to) const { return listener->OnReturn(to); }

    EventListener* listener = nullptr;
  };

  Hot Load() const { return {{}, listener}; }
  void Store(const Hot& /*hot*/) {}

  EventListener* listener = nullptr;
};

std::unique_ptr<vm::Engine> MakeEventEngine(EventProbe* probe);

}  // namespace forthsight::replay

#endif  // FORTHSIGHT_REPLAY_EVENT_PROBE_H_
