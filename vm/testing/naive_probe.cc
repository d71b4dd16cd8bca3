#include "vm/testing/naive_probe.h"

#include "vm/engine/threaded_engine.h"
#include "vm/testing/sandbox.h"

namespace forthsight::vm {

std::unique_ptr<Engine> NaiveProbe::MakeEngine() {
  return std::make_unique<ThreadedEngine<NaiveProbe>>(this);
}

std::vector<std::string> NaiveProbe::Keys(Vm& vm) const {
  std::vector<std::string> keys;
  keys.reserve(log_.size());
  for (const WordId word : log_) keys.push_back(vm.dictionary()[word].key);
  return keys;
}

std::vector<std::string> NaiveEvents(const std::string& source) {
  NaiveProbe probe;
  Sandbox sandbox(probe.MakeEngine());
  sandbox.vm().AddObserver(&probe);
  sandbox.Run(source);
  return probe.Keys(sandbox.vm());
}

}  // namespace forthsight::vm
