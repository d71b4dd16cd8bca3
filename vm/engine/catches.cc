#include "vm/engine/catches.h"

#include <algorithm>
#include <new>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "vm/vm.h"

namespace forthsight::vm {
namespace {

// Gives false if the stack is full.
bool TryPush(Machine& machine, int stack, Cell cell) {
  if (machine.depth[stack] >= machine.stack_cells) return false;
  machine.stack(stack)[machine.depth[stack]++] = cell;
  return true;
}

}  // namespace

Snapshot::Snapshot(Vm& vm)
    : definitions_(vm.compiler().open_count()),
      compiling_(vm.memory().Variable(kStateAddress) != 0) {
  Machine& m = vm.machine();
#pragma GCC unroll 4
  for (int stack = 0; stack < kEffectStacks; ++stack) {
    const int64_t depth = depths_[stack] = m.depth[stack];
    if (depth == 0) continue;
    // The margin below a stack makes this safe at any depth. It goes cell by
    // cell, as they were stored: a wider load would have to wait for that.
    const volatile UCell* const cells = m.stack(stack) + depth - kKept;
#pragma GCC unroll 8
    for (int item = kKept - 1; item >= 0; --item) {
      tops_[stack][item] = cells[item];
      if (item == kKept / 2 && depth <= kKept / 2) break;
    }
  }
  depths_[Machine::kLocalsStack] = m.depth[Machine::kLocalsStack];
}

void Snapshot::Restore(Vm& vm) const {
  Machine& m = vm.machine();
  for (int stack = 0; stack < kEffectStacks; ++stack) {
    const int64_t depth = depths_[stack];
    for (int64_t i = m.depth[stack]; i < depth; ++i) {
      m.stack(stack)[i] =
          depth - i <= kKept ? tops_[stack][kKept - (depth - i)] : 0;
    }
  }
  std::copy(depths_.begin(), depths_.end(), m.depth);
  if (vm.compiler().open_count() > definitions_) {
    vm.compiler().Abandon(definitions_);
    vm.compiler().set_compiling(compiling_);
  }
}

Cell Catches::Start(WordId word, int try_items, Action& action) {
  try {
    vm_.Start(word);
    absl::Cleanup undo = [&] { vm_.Finish(); };
    open_.emplace_back(vm_, try_items);
    std::move(undo).Cancel();
  } catch (const std::bad_alloc&) {
    return kDictionaryOverflow;
  }
  action = vm_.dictionary().ActionOf(word);
  return 0;
}

Cell Catches::StartRegion(bool first, Action& action) {
  Machine& m = vm_.machine();
  if (!TryPush(m, kDataStack, Flag(first))) return kStackOverflow;
  if (!TryPush(m, kReturnStack, ReturnToken(kFinishSite)) ||
      !TryPush(m, kReturnStack, ReturnToken(m.site + 2))) {
    return kReturnStackOverflow;
  }
  return Start(Compiler::WordOf(Runtime::kExit), first ? 1 : 2, action);
}

[[gnu::flatten]] Cell Catches::Open(Action& action) {
  const bool full = open_.size() == kMaxCatches;
  if (action.op == Op::kTry) {
    // A region that cannot start would be tried again for ever.
    return full ? kReturnStackOverflow : StartRegion(/*first=*/true, action);
  }
  Machine& m = vm_.machine();
  const UCell token = m.stack(kDataStack)[--m.depth[kDataStack]];
  const WordId word = vm_.dictionary().Executable(Signed(token));
  if (word != kNoWord && !full) return Start(word, 0, action);
  const Cell code = word == kNoWord ? kInvalidAddress : kReturnStackOverflow;
  action = {Op::kLiteral, static_cast<UCell>(code)};
  return 0;
}

[[gnu::flatten]] SiteId Catches::OpenUsual(SiteId site) {
  Machine& m = vm_.machine();
  const UCell word =
      m.stack(kDataStack)[m.depth[kDataStack] - 1] - kExecutionTokenBase;
  if (m.depth[kDataStack] == 0 || word >= m.word_count ||
      m.actions()[word].op != Op::kCall ||
      m.depth[kReturnStack] >= m.return_check.load(std::memory_order_relaxed) ||
      open_.size() == kMaxCatches) {
    return kStartSite;
  }
  --m.depth[kDataStack];
  m.site = site;
  m.target = kNoWord;
  Action action;
  if (Start(static_cast<WordId>(word), 0, action) != 0) {
    ++m.depth[kDataStack];
    return kStartSite;
  }
  m.stack(kReturnStack)[m.depth[kReturnStack]++] = ReturnToken(kFinishSite);
  m.target = kNoWord;
  return m.SiteOf(reinterpret_cast<const Instruction*>(action.operand));
}

[[gnu::flatten]] bool Catches::CloseUsual() {
  Machine& m = vm_.machine();
  if (m.HasRequests() || !TryPush(m, kDataStack, 0)) return false;
  --m.depth[kReturnStack];
  vm_.Finish();
  open_.pop_back();
  m.target = kNoWord;
  return true;
}

Cell Catches::Close(Cell code) {
  Machine& m = vm_.machine();
  vm_.Finish();
  const bool caught = code != 0 && !vm_.unwinding();
  const int try_items = open_.back().try_items;
  const bool again = caught && try_items > 0;
  if (caught) open_.back().snapshot.Restore(vm_);
  const bool gives_code = caught || try_items == 0;
  open_.pop_back();
  if (code != 0 && !caught) return code;
  if (again) {
    m.depth[kDataStack] -= try_items;
    m.depth[kReturnStack] -= 2;
  }
  if (gives_code && !TryPush(m, kDataStack, code)) return kStackOverflow;
  if (again) {
    Action action;
    code = StartRegion(/*first=*/false, action);
    return code != 0 ? code : vm_.engine().StepCarefully(action);
  }
  if (code = vm_.Attend(); code != 0) return code;
  m.target = kNoWord;
  m.site = m.site + 1;
  return 0;
}

}  // namespace forthsight::vm
