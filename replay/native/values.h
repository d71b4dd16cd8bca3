// The second pass: turn the stack into values. Stack items, loop counters and
// locals become values, and reach memory only at calls and exits.

#ifndef FORTHSIGHT_REPLAY_NATIVE_VALUES_H_
#define FORTHSIGHT_REPLAY_NATIVE_VALUES_H_

#include "replay/native/advice.h"
#include "replay/native/ir.h"
#include "replay/native/region.h"

namespace forthsight::native {

// The region must have had its stack checks placed.
Function BuildValues(const Region& region, vm::Machine& machine,
                     Advice& advice);

}  // namespace forthsight::native

#endif  // FORTHSIGHT_REPLAY_NATIVE_VALUES_H_
