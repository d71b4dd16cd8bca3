// One visit of compiled code to C++. Only during one can a recording ask for
// the calls that the code has in progress. They are then added to the
// journal's, and taken off again unless the visit ends by handing back.

#ifndef FORTHSIGHT_JIT_RUNTIME_VISIT_H_
#define FORTHSIGHT_JIT_RUNTIME_VISIT_H_

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "jit/runtime/code_map.h"
#include "vm/engine/journal.h"

namespace forthsight::jit {

class Visit {
 public:
  // The calls that a visit has added lie between these.
  struct Exposure {
    vm::SiteId* before = nullptr;
    vm::SiteId* after = nullptr;
  };

  // What all the visits of one VM share.
  struct Host {
    vm::Machine& machine;
    const CodeMap& map;
    Visit* innermost = nullptr;
    std::vector<vm::SiteId> scratch;
  };

  // How much of the instruction that is visiting has been done.
  enum Stage : uint8_t {
    // Its own call, if it has one, is still to be made or is no call at all.
    kBeforeCall,
    // Its call has arrived at a word that has no code yet.
    kAfterCall,
  };

  Visit(Host& host, Stage stage)
      : host_(host),
        outer_(std::exchange(host.innermost, this)),
        left_at_(host.machine.host_stack.left_at),
        stage_(stage) {}
  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;
  ~Visit() { host_.innermost = outer_; }

  // Where its return address lies on the host's stack.
  uintptr_t left_at() const { return left_at_; }
  // For an exit, which has none: it begins at the frame.
  void LeaveFrom(CodeMap::Place place) { exit_ = place; }
  // For the exit of a primitive, whose caller is then the visitor.
  void SkipFrame(uint32_t bytes) { left_at_ += bytes; }

  void Expose() {
    vm::Journal* const journal = host_.machine.journal;
    if (journal == nullptr || exposure_.before != nullptr) return;
    host_.scratch.clear();
    if (exit_) {
      host_.map.ListCalls(*exit_, left_at_, host_.scratch);
    } else if (const CodeMap::Place* found = host_.map.ReturnedToFrom(left_at_);
               found != nullptr &&
               !(found->opens_catch && stage_ == kAfterCall)) {
      CodeMap::Place place = *found;
      if (stage_ == kBeforeCall) place.return_site = vm::kStartSite;
      host_.map.ListCalls(place, left_at_ + sizeof(void*), host_.scratch);
    }
    vm::SiteId*& top = journal->calls.top;
    exposure_.before = top;
    top = std::copy(host_.scratch.rbegin(), host_.scratch.rend(), top + 1) - 1;
    exposure_.after = top;
  }

  // A CATCH or TRY keeps them from its opening visit to its closing one.
  Exposure exposure() const { return exposure_; }
  void Adopt(Exposure exposure) { exposure_ = exposure; }

  // Gives false if they are no longer all there, and the code must hand back.
  bool Withdraw() {
    if (exposure_.before == nullptr) return true;
    vm::SiteId*& top = host_.machine.journal->calls.top;
    if (top < exposure_.after) return false;
    top = exposure_.before;
    return true;
  }

 private:
  Host& host_;
  Visit* const outer_;
  uintptr_t left_at_;
  const Stage stage_;
  std::optional<CodeMap::Place> exit_;
  Exposure exposure_;
};

}  // namespace forthsight::jit

#endif  // FORTHSIGHT_JIT_RUNTIME_VISIT_H_
