#include "jit/opt/journal.h"

#include <algorithm>
#include <tuple>
#include <utility>
#include <vector>

#include "vm/engine/journal.h"

namespace forthsight::jit {
namespace {

constexpr int kDecisionsPerWrite = 4;
constexpr int64_t kAllTaken = 0x0101'0101;
// A difference is made up by moving the cursor back, by at most this.
constexpr int kMostOwed = vm::Journal::kFirstDecision / 2;
// With those of one block more, they still fit in 15 bits.
constexpr int kMostEventsOwed = 4000;
// An edge with no code of its own needs no jump either, so it is worth more.
constexpr double kWorthOfEmpty = 2.5;

// What the cursors lack.
struct Debt {
  int events = 0;
  int decisions = 0;

  Debt operator-(Debt other) const {
    return {events - other.events, decisions - other.decisions};
  }
};

class TallyPlacer {
 public:
  explicit TallyPlacer(Function& function)
      : function_(function),
        blocks_(function.blocks),
        at_end_(blocks_.size()),
        at_start_(blocks_.size()) {}

  void Run() {
    for (block_ = 0; block_ < std::ssize(blocks_); ++block_) {
      if (!blocks_[block_].code.empty()) Rewrite(blocks_[block_]);
    }
    for (block_ = 0; block_ < std::ssize(blocks_); ++block_) {
      if (blocks_[block_].predecessors.size() > 1) Conform(blocks_[block_]);
    }
  }

 private:
  bool IsLoopHead(const Block& block) const {
    return std::any_of(block.predecessors.begin(), block.predecessors.end(),
                       [&](int from) { return from >= block_; });
  }

  // Of the edges that close a loop, or of the others.
  int Likeliest(const Block& block, bool closing) const {
    int best = 0;
    double most = -1;
    for (const int from : block.predecessors) {
      const double worth = blocks_[from].frequency *
                           (blocks_[from].code.size() == 1 ? kWorthOfEmpty : 1);
      if ((from >= block_) != closing || worth <= most) continue;
      best = from;
      most = worth;
    }
    return best;
  }

  void Append(const Value& value) {
    blocks_[block_].code.push_back(function_.Add(value));
  }

  void Decide(bool taken) {
    if (!taken && written_ != kAllTaken &&
        owed_.decisions - write_at_ >= kDecisionsPerWrite)
      Write();
    if (!taken) {
      if (written_ == kAllTaken) write_at_ = owed_.decisions;
      written_ &= ~(int64_t{1} << 8 * (owed_.decisions - write_at_));
    }
    ++owed_.decisions;
  }

  void Write() {
    if (written_ == kAllTaken) return;
    Append({.op = Opcode::kWriteDecisions,
            .number = std::exchange(written_, kAllTaken),
            .events = owed_.events + seen_,
            .decisions = write_at_});
  }

  // Gives the debt up to this event of the block, and clears it.
  Debt Settle(int events) {
    const Debt debt = {owed_.events + events, owed_.decisions};
    owed_ = owed_ - debt;
    return debt;
  }

  void Tally(Debt debt) {
    if (debt.events == 0 && debt.decisions == 0) return;
    Append({.op = Opcode::kTally,
            .events = debt.events,
            .decisions = debt.decisions});
  }

  // Whether the block runs on into one that has no other way in.
  bool RunsOn(const Block& block) const {
    return block.successors.size() == 1 &&
           blocks_[block.successors[0]].predecessors.size() == 1;
  }

  void Rewrite(Block& block) {
    owed_ = {};
    if (block_ > 0 && !IsLoopHead(block)) {
      const int from = Likeliest(block, /*closing=*/false);
      owed_ = at_start_[block_] = at_end_[from];
      if (RunsOn(blocks_[from]))
        std::tie(written_, write_at_) = unwritten_[from];
    }
    seen_ = 0;
    for (const ValueId id : std::exchange(block.code, {})) Visit(block, id);
    at_end_[block_] = {owed_.events + block.events, owed_.decisions};
    if (RunsOn(block))
      unwritten_[block_] = {std::exchange(written_, kAllTaken), write_at_};
  }

  void Visit(Block& block, ValueId id) {
    const Value value = function_[id];
    if (value.op == Opcode::kDecision) return Decide(value.number != 0);
    const bool ends = value.Is(kEnds) && !RunsOn(block);
    const bool settles = value.Is(kCalls) || value.op == Opcode::kReturn ||
                         value.op == Opcode::kNoteStray ||
                         (ends && !value.Is(kLeaves) &&
                          (owed_.decisions > kMostOwed ||
                           owed_.events + value.events > kMostEventsOwed));
    if (ends || settles || value.Is(kLeaves) || value.Is(kTallies)) Write();
    if (settles) Tally(Settle(value.events));
    Debt own = {owed_.events + value.events, 0};
    if (value.Is(kTallies)) own = Settle(value.events);
    function_[id].events = own.events;
    function_[id].decisions = own.decisions;
    if (value.exit >= 0) {
      Exit& exit = function_.exits[value.exit];
      exit.events += owed_.events;
      exit.decisions = owed_.decisions;
    }
    seen_ = value.events;
    block.code.push_back(id);
  }

  // A loop's head begins by settling, so it can take on the likeliest round's
  // debt as well, and that edge then needs no code.
  void Conform(const Block& block) {
    Debt kept = at_start_[block_];
    if (IsLoopHead(block)) {
      kept = at_end_[Likeliest(block, /*closing=*/true)];
      Value& renew = function_[block.code.front()];
      if (renew.op != Opcode::kRenewOrLeave)
        InternalError("a loop does not begin by renewing");
      renew.events += kept.events;
      renew.decisions += kept.decisions;
    }
    const int meeting = block_;
    for (const int from : block.predecessors) {
      block_ = from;
      std::vector<ValueId>& code = blocks_[from].code;
      const ValueId jump = code.back();
      code.pop_back();
      Tally(at_end_[from] - kept);
      function_[jump].events = kept.events;
      code.push_back(jump);
    }
    block_ = meeting;
  }

  Function& function_;
  std::vector<Block>& blocks_;
  std::vector<Debt> at_end_;
  std::vector<Debt> at_start_;
  absl::flat_hash_map<int, std::pair<int64_t, int>> unwritten_;

  int block_ = 0;
  // Its events are less those of the block so far.
  Debt owed_;
  // The events of the block up to its last instruction.
  int seen_ = 0;
  // The write that is being gathered.
  int64_t written_ = kAllTaken;
  int write_at_ = 0;
};

}  // namespace

void PlaceTallies(Function& function, const Setting& /*setting*/) {
  if (function.Records()) TallyPlacer(function).Run();
}

}  // namespace forthsight::jit
