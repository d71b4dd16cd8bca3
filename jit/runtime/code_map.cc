#include "jit/runtime/code_map.h"

#include <algorithm>
#include <iterator>

namespace forthsight::jit {

void CodeMap::Add(const Function& function, const MachineCode& code,
                  vm::Machine& machine) {
  recent_ = {};
  const uint32_t base = next_calls();
  const auto renumbered = [&](int32_t calls) {
    return calls == 0 ? 0 : base + calls;
  };
  for (size_t call = 1; call < function.calls.size(); ++call) {
    const auto [return_site, outer] = function.calls[call];
    calls_.push_back({return_site, static_cast<int32_t>(renumbered(outer))});
  }
  for (const auto [offset, instruction] : code.returns) {
    const Value& value = function[instruction];
    const auto site = static_cast<vm::SiteId>(value.number);
    Place place = {code.frame_bytes, renumbered(value.calls), vm::kStartSite,
                   site};
    if (value.op == Opcode::kCall) {
      place.return_site = ReturnSiteOf(value);
    } else if (value.op == Opcode::kCallIndirect) {
      place.return_site = site + 1;
    } else if (value.op == Opcode::kSlowStep) {
      place.opens_catch = machine.ActionAt(site).op == vm::Op::kCatch;
    } else if (value.op == Opcode::kRenew && value.a != kNoValue) {
      place.target = static_cast<vm::WordId>(function[value.a].number -
                                             vm::kExecutionTokenBase);
    }
    places_.emplace(&code.bytes[offset], place);
  }
  if (code.stretches.empty()) return;
  for (const auto [offset, events] : code.stretches) {
    stretches_.push_back({code.bytes.data() + offset, events});
  }
  if (start_ == nullptr) start_ = end_ = code.bytes.data();
  end_ = code.bytes.data() + code.bytes.size();
}

const CodeMap::Place* CodeMap::ReturnedToFrom(uintptr_t stack) const {
  const char* const address = ReturnAddressAt(stack);
  auto& recent = recent_[reinterpret_cast<uintptr_t>(address) % recent_.size()];
  if (recent.first != address) [[unlikely]] {
    const auto found = places_.find(address);
    recent = {address, found == places_.end() ? nullptr : &found->second};
  }
  return recent.second;
}

void CodeMap::ListCalls(Place place, uintptr_t stack,
                        std::vector<vm::SiteId>& sites) const {
  for (;;) {
    if (place.return_site != vm::kStartSite) sites.push_back(place.return_site);
    for (uint32_t call = place.calls; call != 0; call = calls_[call].outer) {
      if (calls_[call].return_site == vm::kStartSite) return;
      sites.push_back(calls_[call].return_site);
    }
    stack += place.frame_bytes;
    const Place* caller = ReturnedToFrom(stack);
    if (caller == nullptr || caller->opens_catch) return;
    place = *caller;
    stack += sizeof(void*);
  }
}

std::optional<int32_t> CodeMap::EventsOwedAt(const char* instruction) const {
  if (start_ == nullptr || instruction < start_ || instruction >= end_)
    return std::nullopt;
  const auto after = std::partition_point(
      stretches_.begin(), stretches_.end(),
      [&](const Stretch& stretch) { return stretch.start <= instruction; });
  return std::prev(after)->events;
}

}  // namespace forthsight::jit
