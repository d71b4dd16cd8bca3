// libFuzzer's entry point for the text interpreter: the input is Forth source.

#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <sstream>
#include <string>
#include <thread>

#include "vm/fault_report.h"
#include "vm/vm.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  namespace vm = forthsight::vm;
  const auto nothing = std::make_shared<vm::Device>(
      vm::Device::Traits{.readable = true, .writable = true});
  const auto forth = vm::Vm::Create({.memory_bytes = 2 * vm::kMinMemoryBytes,
                                     .stack_cells = 4096,
                                     .input = nothing,
                                     .output = nothing,
                                     .errors = nothing,
                                     .allow_files = false});
  forth->dictionary()[forth->Find("ms")].function = [](vm::Vm& vm) {
    vm.Pop();
  };

  // Stops an endless loop, unless it is itself told to stop first.
  const std::jthread timer([&](const std::stop_token& finished) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(
        lock, finished, std::chrono::milliseconds(20), [] { return false; });
    forth->Post(vm::kRequestStop);
  });
  const auto run = [&](const std::string& text) {
    const vm::Outcome outcome = forth->RunText("input", text);
    if (outcome.kind == vm::Outcome::kThrown) vm::ReportFault(*forth);
    return outcome.kind;
  };
  const std::string source(data, data + size);
  if (run(source) != vm::Outcome::kThrown) return 0;
  // Most inputs fail early. Going on, as the prompt does, gets more from each.
  std::istringstream lines(source);
  for (std::string line; std::getline(lines, line);) {
    if (run(line) == vm::Outcome::kStopped) break;
  }
  return 0;
}
