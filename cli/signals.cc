#include "cli/signals.h"

#include <atomic>

namespace forthsight::cli {
namespace {

constexpr int kSignals[] = {SIGINT, SIGTERM, SIGPIPE};

// A handler can reach nothing but globals.
std::atomic<vm::Machine*> running_machine;
std::atomic<vm::Request> interrupt_request;
std::atomic<int> stop_signal;

void Handle(int signal) {
  const vm::Request request =
      signal == SIGINT ? interrupt_request.load() : vm::kRequestStop;
  if (request == vm::kRequestStop) stop_signal = signal;
  if (vm::Machine* machine = running_machine) machine->Post(request);
}

}  // namespace

SignalsToRequests::SignalsToRequests(vm::Machine& machine,
                                     vm::Request on_interrupt)
    : previous_machine_(running_machine.exchange(&machine)),
      previous_request_(interrupt_request.exchange(on_interrupt)) {
  // Without SA_RESTART, so that a read that is waiting gives up.
  struct sigaction action {};
  action.sa_handler = Handle;
  for (size_t i = 0; i < previous_actions_.size(); ++i) {
    sigaction(kSignals[i], &action, &previous_actions_[i]);
  }
}

SignalsToRequests::~SignalsToRequests() {
  for (size_t i = 0; i < previous_actions_.size(); ++i) {
    sigaction(kSignals[i], &previous_actions_[i], nullptr);
  }
  running_machine = previous_machine_;
  interrupt_request = previous_request_;
}

int SignalsToRequests::stopped_by() { return stop_signal; }

}  // namespace forthsight::cli
