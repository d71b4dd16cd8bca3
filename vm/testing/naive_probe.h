// A probe that writes down every event as it happens, with no cleverness, for
// tests to hold traces and counters against.

#ifndef FORTHSIGHT_VM_TESTING_NAIVE_PROBE_H_
#define FORTHSIGHT_VM_TESTING_NAIVE_PROBE_H_

#include <memory>
#include <string>
#include <vector>

#include "vm/engine/cell.h"
#include "vm/engine/engine.h"
#include "vm/engine/observer.h"
#include "vm/engine/probe.h"

namespace forthsight::vm {

// Give MakeEngine's result to the VM, and make this its observer.
class NaiveProbe final : public Observer {
 public:
  struct Hot : NoProbe::Hot {
    void Event(const Instruction* at) const { log->push_back(InfoOf(at).word); }
    void Target(WordId word) const { log->push_back(word); }

    std::vector<WordId>* log;
  };
  Hot Load() { return {{}, &log_}; }
  void Store(const Hot& /*hot*/) {}
  void OnStart(WordId word) override { log_.push_back(word); }

  std::unique_ptr<Engine> MakeEngine();
  // The key of each event so far.
  std::vector<std::string> Keys(Vm& vm) const;

 private:
  std::vector<WordId> log_;
};

// The keys of the events of running `source`, as Sandbox::Run does.
std::vector<std::string> NaiveEvents(const std::string& source);

}  // namespace forthsight::vm

#endif  // FORTHSIGHT_VM_TESTING_NAIVE_PROBE_H_
