// Nanoseconds for each name lookup, plain and with each aid of name_finder.h:
//
//   lookup_benchmark [--benchmark_...] PROFILE FILE CODE
//
// It runs FILE and CODE to learn which names they look up, then looks the same
// names up again, in order, in the dictionary as the program left it.

#include <benchmark/benchmark.h>

#include <cstdint>
#include <cstdio>
#include <iostream>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "profile/profile_file.h"
#include "replay/name_finder.h"
#include "vm/io/devices.h"
#include "vm/vm.h"

namespace forthsight::replay {
namespace {

// Far more than the processor's branch predictor can learn by heart.
constexpr size_t kMostNames = 200'000;

class NameLog final : public vm::Observer {
 public:
  void OnLookup(std::string_view name) override {
    // The newest are kept: the first ones only load the program.
    if (names_.size() == 2 * kMostNames) Trim();
    names_.emplace_back(name);
  }

  // The text interpreter's names lie in Forth memory, so these do too.
  std::vector<std::string_view> CopyInto(vm::Memory& memory) {
    Trim();
    std::vector<std::string_view> copies;
    copies.reserve(names_.size());
    for (const std::string& name : names_) {
      copies.push_back(memory.Text(memory.CommaText(name), name.size()));
    }
    return copies;
  }

 private:
  void Trim() {
    if (names_.size() <= kMostNames) return;
    names_.erase(names_.begin(), names_.end() - kMostNames);
  }

  std::vector<std::string> names_;
};

// With `chained`, each lookup waits for the last one's answer, which gives the
// latency. Without it they overlap.
template <bool chained>
void LookUp(benchmark::State& state, vm::Vm& vm,
            const std::vector<std::string_view>& names) {
  uint32_t zero = 0;
  benchmark::DoNotOptimize(zero);
  uint32_t word = 0;
  while (state.KeepRunningBatch(static_cast<int64_t>(names.size()))) {
    for (const std::string_view name : names) {
      const char* text = name.data() + (chained ? word & zero : 0);
      word = Index(vm.Find({text, name.size()}));
      benchmark::DoNotOptimize(std::as_const(word));
    }
  }
}

int Run(const std::string& profile_path, const char* file, const char* code) {
  const auto profile = profile::LoadProfile(profile_path);
  if (!profile.ok()) {
    std::cerr << profile.status().message() << "\n";
    return 1;
  }
  const std::unique_ptr<vm::Vm> vm =
      vm::Vm::Create({.output = vm::StdioOutput(stderr)});
  if (vm == nullptr) return 1;
  NameLog log;
  vm->AddObserver(&log);
  if (vm->RunFile(file).code != 0 || vm->RunText("-e", code).code != 0) {
    std::cerr << "the program failed\n";
    return 1;
  }
  vm->RemoveObserver(&log);
  const std::vector<std::string_view> names = log.CopyInto(vm->memory());

  const std::pair<std::string, LookupOptions> variants[] = {
      {"neither", {}},
      {"cache", {.cache = true}},
      {"pipelining", {.pipelining = true}},
      {"both", {.cache = true, .pipelining = true}}};
  const std::pair<std::string, decltype(&LookUp<true>)> measures[] = {
      {"latency", LookUp<true>}, {"throughput", LookUp<false>}};
  for (const auto& measure : measures) {
    for (const auto& variant : variants) {
      benchmark::RegisterBenchmark(
          (measure.first + "/" + variant.first).c_str(),
          [&](benchmark::State& state) {
            const auto finder =
                NameFinder::Attach(*profile, *vm, variant.second);
            measure.second(state, *vm, names);
          });
    }
  }
  benchmark::RunSpecifiedBenchmarks();
  return 0;
}

}  // namespace
}  // namespace forthsight::replay

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (argc != 4) {
    std::cerr
        << "usage: lookup_benchmark [--benchmark_...] PROFILE FILE CODE\n";
    return 2;
  }
  return forthsight::replay::Run(argv[1], argv[2], argv[3]);
}
