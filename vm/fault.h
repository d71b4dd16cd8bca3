// What is known of a THROW that nothing caught, taken where it happened.

#ifndef FORTHSIGHT_VM_FAULT_H_
#define FORTHSIGHT_VM_FAULT_H_

#include <cstdint>
#include <string>
#include <vector>

#include "vm/engine/cell.h"

namespace forthsight::vm {

class Vm;

struct Fault {
  // An input source that was being interpreted.
  struct Place {
    // Empty for a string given to EVALUATE.
    std::string path;
    uint32_t line = 0;
    std::string text;
    // The word within `text`, in bytes.
    size_t word_start = 0;
    size_t word_length = 0;
  };
  // A word that was running, and where it had got to if it has a source.
  struct Frame {
    WordId word;
    SourceId source = kNoSource;
    uint32_t line = 0;

    bool operator==(const Frame&) const = default;
  };

  Cell code = 0;
  // The text of ABORT", or the name or path that was not found.
  std::string detail;
  // Both innermost first.
  std::vector<Place> places;
  std::vector<Frame> backtrace;
};

// Fills in `places` and `backtrace` from the VM as it is now.
void LocateFault(Vm& vm, Fault& fault);

}  // namespace forthsight::vm

#endif  // FORTHSIGHT_VM_FAULT_H_
