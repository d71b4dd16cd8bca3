// The first pass: choose what to compile together. A region is a graph of runs
// of Forth instructions, with callees inlined, likely targets guarded and cold
// paths cut off.
//
// Each block has one known shape of the return and locals stacks. So an inlined
// EXIT is a jump, even after R> DROP, and a compiled word that returns has left
// both stacks as it found them. Code that would break this is left to the
// engine.

#ifndef FORTHSIGHT_JIT_FRONTEND_REGION_H_
#define FORTHSIGHT_JIT_FRONTEND_REGION_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "jit/frontend/advice.h"
#include "jit/frontend/frames.h"
#include "jit/frontend/steps.h"
#include "jit/ir/ir.h"
#include "jit/ir/processor.h"
#include "vm/engine/machine.h"

namespace forthsight::jit {

// Set by PlaceStackChecks: what each stack must be checked for, or 0.
struct StackChecks {
  Depths items{};
  Depths room{};
};

struct RegionEdge {
  int to;
  double frequency;
  // Items that the edge takes off the stacks, beyond the last step's effect.
  int drops = 0;
  bool unloops = false;
  // It follows a call, whose token the callee has taken.
  bool returns = false;
  // It is a side of a branch that the source has.
  bool decides = false;
  StackChecks checks;
};

struct RegionBlock {
  // Where there is an instruction to end the block, it is at `end_site`.
  enum End : uint8_t {
    kGoto,
    kBranch,        // The last step chooses: edge 1 if taken, else edge 0.
    kGuard,         // Edge 1 if EXECUTE or DEFER has `guarded`, else edge 0.
    kCall,          // Of `callee`. The last step has pushed the return token.
    kCallIndirect,  // EXECUTE or DEFER.
    kSlowStep,      // The engine's careful path does the instruction.
    kCatch,         // The same, and then the word that it starts.
    kReturn,        // The last step has popped the region's own return token.
    kLeave,         // The engine goes on from the instruction.
  };
  bool Calls() const {
    return end == kCall || end == kCallIndirect || end == kSlowStep ||
           end == kCatch;
  }
  void Scale(double share) {
    frequency *= share;
    for (RegionEdge& edge : edges) edge.frequency *= share;
  }

  vm::SiteId site;
  // Of the return stack at its start, in Region::frames.
  int shape = Frames::kBottom;
  double frequency = 0;
  std::vector<Step> steps;
  End end = kGoto;
  vm::SiteId end_site{};
  vm::SiteId callee{};
  vm::WordId guarded{};
  // Its test may be one of several that compare an item with numbers in turn.
  bool in_chain = false;
  Reason reason = Reason::kExpected;
  // What a slow step adds to the return stack, in opening or closing a TRY.
  int return_growth = 0;
  // As in a Step, at its start and at its end.
  int calls = 0;
  int end_calls = 0;
  absl::InlinedVector<RegionEdge, 2> edges;
  // For the head of a loop, its blocks in order, the head first.
  std::vector<int> loop;
  StackChecks checks;
};

enum class EntryKind : uint8_t {
  kWord,       // Its return token is on top of the return stack.
  kLoop,       // The head of a loop that the engine has been running.
  kPrimitive,  // One instruction, as a word that indirect calls can reach.
  // Any word of a family (runtime/families.h), which an indirect call reaches.
  // Its sites are those of the family's model, and its literals are unknown.
  kFamily,
};

struct Region {
  EntryKind kind = EntryKind::kWord;
  // In reverse postorder, the entry first. An edge to the same or an earlier
  // block goes to the head of a loop, and that is the only way into the loop.
  std::vector<RegionBlock> blocks;
  Frames frames;
  // As in a Function.
  std::vector<InlinedCall> calls;
  // If there are no blocks, why.
  std::string refusal;

  // What became of each call and each cold path, for the log.
  struct Decision {
    vm::SiteId site;
    // kNoWord for the loop that starts there.
    vm::WordId word;
    const char* verdict;
    // The profile's count that led to it, out of `of` if that is not 0.
    std::optional<double> count;
    double of = 0;
  };
  std::vector<Decision> decisions;
};

// A `wary` region has code for every path and every target, however unlikely.
Region ChooseRegion(vm::Vm& vm, Advice& advice, const Processor& processor,
                    vm::SiteId entry, EntryKind kind, bool wary = false);

// The region that does what `word` does and returns. It has no blocks if the op
// needs its caller's frame or a site of its own. `caller` is any site that
// performs it.
Region PrimitiveRegion(vm::Vm& vm, const Processor& processor, vm::WordId word,
                       vm::SiteId caller);

}  // namespace forthsight::jit

#endif  // FORTHSIGHT_JIT_FRONTEND_REGION_H_
