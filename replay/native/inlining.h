// Whether a call repays being inlined. Sizes are in Forth instructions.

#ifndef FORTHSIGHT_REPLAY_NATIVE_INLINING_H_
#define FORTHSIGHT_REPLAY_NATIVE_INLINING_H_

#include "replay/native/advice.h"
#include "replay/native/frames.h"
#include "vm/machine.h"

namespace forthsight::native {

struct Candidate {
  vm::SiteId region_entry;
  int region_size;
  // Of the return stack at the call.
  int shape;
  vm::SiteId callee;
  double frequency;
};

// The reason, as the log gives it, or null if there is none.
const char* WhyNotInline(Advice& advice, vm::Machine& machine,
                         const Frames& frames, const Candidate& call);

}  // namespace forthsight::native

#endif  // FORTHSIGHT_REPLAY_NATIVE_INLINING_H_
