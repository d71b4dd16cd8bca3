// Turns SIGINT, SIGTERM and SIGPIPE into requests to a VM, while this lives.

#ifndef FORTHSIGHT_CLI_SIGNALS_H_
#define FORTHSIGHT_CLI_SIGNALS_H_

#include <array>
#include <csignal>

#include "vm/engine/machine.h"

namespace forthsight::cli {

class SignalsToRequests {
 public:
  // SIGINT posts `on_interrupt`, and the others kRequestStop. They can nest.
  SignalsToRequests(vm::Machine& machine, vm::Request on_interrupt);
  SignalsToRequests(const SignalsToRequests&) = delete;
  SignalsToRequests& operator=(const SignalsToRequests&) = delete;
  ~SignalsToRequests();

  // The last signal that posted kRequestStop, or 0.
  static int stopped_by();

 private:
  std::array<struct sigaction, 3> previous_actions_{};
  vm::Machine* previous_machine_;
  vm::Request previous_request_;
};

}  // namespace forthsight::cli

#endif  // FORTHSIGHT_CLI_SIGNALS_H_
