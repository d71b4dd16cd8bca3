// Whether a call repays being inlined. Sizes are in Forth instructions.

#ifndef FORTHSIGHT_JIT_FRONTEND_INLINING_H_
#define FORTHSIGHT_JIT_FRONTEND_INLINING_H_

#include "jit/frontend/advice.h"
#include "jit/frontend/frames.h"
#include "vm/engine/machine.h"

namespace forthsight::jit {

struct Candidate {
  vm::SiteId region_entry;
  int region_size;
  // Of the return stack at the call.
  int shape;
  vm::SiteId callee;
  double frequency;
  // It is one of several targets of an indirect call, or is inlined in one.
  bool dispatched;
};

// The reason, as the log gives it, or null if there is none.
const char* WhyNotInline(Advice& advice, vm::Machine& machine,
                         const Frames& frames, const Candidate& call);

}  // namespace forthsight::jit

#endif  // FORTHSIGHT_JIT_FRONTEND_INLINING_H_
