#include "vm/fault.h"

#include <algorithm>

#include "vm/vm.h"

namespace forthsight::vm {
namespace {

void AddFrameOf(Vm& vm, SiteId site, std::vector<Fault::Frame>& backtrace) {
  const SiteInfo& info = vm.machine().info()[Index(site)];
  if (info.code == kNoCode) return;
  const WordId word = vm.code()[info.code].word;
  backtrace.push_back(
      {word, vm.dictionary()[word].defined_at.source, info.line});
}

// The built-in at a position, and the definition that it is in.
void AddFramesAt(Vm& vm, const Vm::Position& position,
                 std::vector<Fault::Frame>& backtrace) {
  const WordId word = position.target != kNoWord
                          ? position.target
                          : vm.machine().info()[Index(position.site)].word;
  if (word != kNoWord) backtrace.push_back({word});
  AddFrameOf(vm, position.site, backtrace);
}

// A string for EVALUATE can be as long as the memory, so only the part around
// the word is kept. A line is kept from its start, for the sake of the column.
Fault::Place PlaceOf(const Input& input, const InputSource& source) {
  constexpr size_t kAround = 1000;
  const size_t word = std::min(source.word_start, source.text.size());
  const size_t start =
      source.at.source == kNoSource ? word - std::min(word, kAround) : 0;
  return {input.Path(source.at.source), source.at.line,
          std::string(source.text.substr(start, word - start + kAround)),
          word - start, source.word_length};
}

}  // namespace

void LocateFault(Vm& vm, Fault& fault) {
  const std::vector<InputSource*>& sources = vm.input().sources();
  for (auto it = sources.rbegin(); it != sources.rend(); ++it) {
    fault.places.push_back(PlaceOf(vm.input(), **it));
    // Of endless nesting, the innermost few and the outermost are enough.
    constexpr size_t kInnermost = 16;
    if (fault.places.size() == kInnermost && sources.size() > kInnermost + 1) {
      it = sources.rend() - 2;
    }
  }

  Machine& machine = vm.machine();
  AddFramesAt(vm, {machine.site, machine.target}, fault.backtrace);
  auto starter = vm.starters().rbegin();
  for (int64_t depth = machine.depth[kReturnStack];; --depth) {
    for (; starter != vm.starters().rend() && starter->return_depth >= depth;
         ++starter) {
      AddFramesAt(vm, *starter, fault.backtrace);
    }
    if (depth == 0) break;
    const UCell call =
        machine.stack(kReturnStack)[depth - 1] - ReturnToken(kFinishSite);
    if (call < machine.last_site) {
      AddFrameOf(vm, static_cast<SiteId>(call), fault.backtrace);
    }
  }
}

}  // namespace forthsight::vm
