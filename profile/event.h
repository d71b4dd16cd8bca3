// An event as a predictor sees it. A running VM and a trace reader both give
// events in this form, which is why they count alike. Either is the "host".

#ifndef FORTHSIGHT_PROFILE_EVENT_H_
#define FORTHSIGHT_PROFILE_EVENT_H_

#include <cstdint>

namespace forthsight::profile {

// What kind of decision the transition out of an event is.
enum class Decision : uint8_t {
  kNone,
  // A conditional branch or a loop end.
  kBranch,
  // EXECUTE, CATCH or a DEFER word.
  kIndirect,
};

// In the host's own numbers, which are dense. The instructions of a definition
// have consecutive sites.
struct Event {
  uint32_t word = 0;
  // For a word that a built-in (the text interpreter, CATCH) started, any
  // number that belongs to no definition.
  uint32_t site = 0;
  // Whether the word is the target of the site's instruction, and not the
  // instruction itself.
  bool performed = false;
  Decision decision = Decision::kNone;

  // Whether this is the instruction that comes after `earlier` in the code.
  bool Follows(const Event& earlier) const {
    return !performed && site == earlier.site + 1;
  }
};

}  // namespace forthsight::profile

#endif  // FORTHSIGHT_PROFILE_EVENT_H_
