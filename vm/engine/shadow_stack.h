// The calls that are in progress, as a probe sees them. The real return stack
// cannot tell: programs keep data there, and drop and swap return addresses.

#ifndef FORTHSIGHT_VM_ENGINE_SHADOW_STACK_H_
#define FORTHSIGHT_VM_ENGINE_SHADOW_STACK_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "vm/engine/cell.h"
#include "vm/engine/limits.h"
#include "vm/engine/machine.h"

namespace forthsight::vm {

// A probe's hot part keeps `top`, and does `*++top = site` for a call and
// `*top == site` then `--top` for a return. Each started word has a floor,
// which no return matches, so that it cannot pop its starter's calls.
class ShadowStack {
 public:
  explicit ShadowStack(const Machine& machine)
      : limit_(machine.stack_cells + kMaxNesting + 1),
        entries_(new SiteId[limit_ + kSlack]),
        top(entries_.get()) {
    *top = kFloor;
  }

  // For Observer::OnStart and OnFinish.
  void Start() {
    floors_.push_back(Size() + 1);
    *++top = kFloor;
  }
  void Finish() {
    top = &entries_[floors_.back() - 1];
    floors_.pop_back();
  }

  // For Observer::OnStrayReturn; gives the number of calls that it ends. A
  // return to an older call ends those after it too (R> DROP). Any other takes
  // the place of the newest call's return (a coroutine).
  size_t StrayReturn(SiteId to) {
    const uint32_t ended = EndedBy(to, top);
    top -= ended;
    return ended;
  }
  static uint32_t EndedBy(SiteId to, const SiteId* top) {
    uint32_t back = 0;
    for (; back < kSearched && *(top - back) != kFloor; ++back) {
      if (*(top - back) == to) return back + 1;
    }
    return back == 0 ? 0 : 1;
  }

  // Once `top` has reached this, a probe must post kRequestAttention, and then
  // call Discard. Only calls whose return addresses were dropped get it there.
  const SiteId* full() const { return &entries_[limit_]; }
  // Forgets the innermost started word's calls if the stack is full; gives
  // their number.
  size_t Discard() {
    const size_t calls = top >= full() ? OwnCalls() : 0;
    top -= calls;
    return calls;
  }

  // Oldest first, with kFloor where each started word's calls begin.
  std::span<const SiteId> entries() const { return {&entries_[1], Size()}; }

  static constexpr SiteId kFloor = kStartSite;
  // How far back a stray return looks for its call.
  static constexpr int kSearched = 16;

 private:
  // For what is pushed without a look at full(): floors, and the calls of
  // machine code. Only the part in use is ever touched.
  static constexpr size_t kSlack =
      3 * size_t{kMaxNesting + kMaxCatches} + (size_t{1} << 21);

  size_t Size() const { return top - entries_.get(); }
  size_t OwnCalls() const {
    return Size() - (floors_.empty() ? 0 : floors_.back());
  }

  size_t limit_;
  std::unique_ptr<SiteId[]> entries_;
  std::vector<size_t> floors_;

 public:
  SiteId* top;
};

}  // namespace forthsight::vm

#endif  // FORTHSIGHT_VM_ENGINE_SHADOW_STACK_H_
