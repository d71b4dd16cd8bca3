// What a recording learns of a run, as the engine and machine code both write
// it. Neither checks for room as it appends. The journal's keeper grants a
// number of events that its buffers can take, and is asked for more at the
// first call, return or loop after they are spent.
//
// Machine::decisions() has a byte for each branch: whether it was taken. Those
// past the cursor are all true, so that machine code need write only the false.
// Machine::notes() has the word of each target, among the escapes.

#ifndef FORTHSIGHT_VM_ENGINE_JOURNAL_H_
#define FORTHSIGHT_VM_ENGINE_JOURNAL_H_

#include <cstdint>

#include "vm/engine/machine.h"
#include "vm/engine/shadow_stack.h"

namespace forthsight::vm {

class Journal {
 public:
  // Few enough that machine code can keep the cursor of decisions in 16 bits.
  static constexpr int64_t kLargestGrant = 1 << 15;
  // That cursor may run this far behind the true one, so they start here.
  static constexpr uint64_t kFirstDecision = 256;
  // A note from this one up is an escape. Two more follow: its operand, and the
  // low bits of Cursors::granted once the event before it has been counted.
  static constexpr uint32_t kFirstEscape = 1U << 31;
  // A stray return, plus the number of calls that it ends. Its operand is the
  // low bits of its token.
  static constexpr uint32_t kStrayNote = kFirstEscape;
  // In place of Observer::OnStart, with the word, and of OnFinish.
  static constexpr uint32_t kStartNote = UINT32_MAX - 1;
  static constexpr uint32_t kFinishNote = UINT32_MAX;

  Journal(const Machine& machine, bool timed) : calls(machine), timed(timed) {}
  virtual ~Journal() = default;

  // For machine code whose grant is spent, in the state that
  // Observer::OnAttention describes. It may post a request.
  virtual void Renew() = 0;
  // The last start that was noted, at `site`, will end with Observer::OnFinish.
  virtual void AdoptStart(SiteId site) = 0;

  // It lacks the calls of running machine code: see Accelerator::ExposeCalls.
  ShadowStack calls;
  // Accelerator::Locate is going to be used.
  const bool timed;
};

}  // namespace forthsight::vm

#endif  // FORTHSIGHT_VM_ENGINE_JOURNAL_H_
