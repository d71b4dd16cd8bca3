// Decides when to compile, runs the passes, and serves compiled code as it
// runs.
//
// Finished definitions never change, so compiled code never becomes wrong. It
// is replaced only when it keeps handing back for a reason that advice can
// cure.

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <deque>
#include <utility>

#include "replay/native/code_space.h"
#include "replay/native/emit.h"
#include "replay/native/exits.h"
#include "replay/native/log.h"
#include "replay/native/native.h"
#include "replay/native/optimise.h"
#include "replay/native/stack_checks.h"
#include "replay/native/values.h"
#include "vm/vm.h"

namespace forthsight::native {
namespace {

using vm::Cell;
using vm::kDataStack;
using vm::kReturnStack;
using vm::Op;
using vm::SiteId;

// Deeper calls hand back, which empties the host's stack.
constexpr uintptr_t kHostStackBytes = 512 << 10;
constexpr uint64_t kMostCodeBytes = uint64_t{128} << 20;
// With this many events of its own in training, a definition is hot.
constexpr double kHotEvents = 5000;

// A place where compiled code can begin.
struct Entry : Gate {
  SiteId site;
  EntryKind kind;
  uint32_t visits = 0;
  // How often it has been compiled.
  uint32_t version = 0;
  bool cautious = false;
  bool refused = false;
};

class Runtime final : public NativeCompiler, vm::Observer, vm::Accelerator {
 public:
  Runtime(vm::Vm& vm, const Options& options)
      : vm_(vm),
        machine_(vm.machine()),
        options_(options),
        advice_(vm, options.mode == Mode::kHot ? options.profile : nullptr),
        log_(vm, options) {
    vm.set_observer(this);
  }

  ~Runtime() override {
    vm_.set_observer(nullptr);
    if (options_.log == nullptr) return;
    for (const Entry& entry : entries_) {
      if (entry.visits == 0 || entry.version > 0 || entry.refused) continue;
      log_.NotCompiled(entry.site, entry.kind, "it was not hot");
    }
    log_.Totals(statistics_);
  }

  const Statistics& statistics() const override { return statistics_; }

 private:
  void OnCode(vm::CodeId code) override {
    const vm::Definition& definition = vm_.code()[code];
    const vm::WordId does = vm::Compiler::WordOf(vm::Runtime::kDoes);
    entry_at_.resize(Index(definition.end));
    for (SiteId site = definition.first; site != definition.end;
         site = site + 1) {
      const vm::SiteInfo* info = machine_.info() + Index(site);
      const bool called = site == definition.first || (info - 2)->word == does;
      if (!called && !info->loop_head) continue;
      entry_at_[Index(site)] = &entries_.emplace_back(
          Entry{{stubs_.compile},
                site,
                called ? EntryKind::kWord : EntryKind::kLoop});
      vm_.engine().Divert(site, this);
    }
  }

  bool IsDue(Entry& entry) {
    ++entry.visits;
    const bool loop = entry.kind == EntryKind::kLoop;
    if (options_.mode == Mode::kAll && !loop) return true;
    if (entry.visits == 1 && !loop && options_.profile != nullptr) {
      return advice_.DefinitionAt(entry.site).events >= kHotEvents;
    }
    return entry.visits >= options_.patience * (loop ? 3 : 1);
  }

  // The engine would pass over an entry that it is handed back at, so that is
  // tried here. It is how an inner loop leads to its outer one.
  Cell Enter() override {
    for (;;) {
      const SiteId site = machine_.site;
      const Cell code = Run(*entry_at_[Index(site)]);
      if (code != 0 || machine_.site == site ||
          entry_at_[Index(machine_.site)] == nullptr) {
        return code;
      }
    }
  }

  Cell Run(Entry& entry) {
    if (entry.code == stubs_.compile &&
        !((entry.version > 0 || IsDue(entry)) && Compile(entry))) {
      return 0;
    }
    int64_t& return_depth = machine_.depth[kReturnStack];
    if (entry.kind == EntryKind::kWord && return_depth == 0) return 0;
    if (host_stack_.entered_at == 0) {
      host_stack_.limit =
          reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) -
          kHostStackBytes;
    }
    if (!stubs_.enter(&machine_, &entry)) return std::exchange(thrown_, 0);

    // The token is the engine's, and could be any cell.
    const vm::UCell past_finish =
        machine_.stack(kReturnStack)[return_depth - 1] -
        ReturnToken(vm::kFinishSite);
    machine_.site = entry.site;
    if (past_finish >= machine_.last_site) return vm::kInvalidAddress;
    --return_depth;
    machine_.site = vm::kFinishSite + vm::Signed(past_finish);
    return 0;
  }

  // Nothing is mapped until a program turns out to need it.
  bool Start() {
    if (space_ != nullptr) return stubs_.enter != nullptr;
    space_ = std::make_unique<CodeSpace>();
    word_gates_.reset(
        static_cast<const Gate**>(calloc(vm::kMaxWords, sizeof(Gate*))));
    if (word_gates_ == nullptr) return false;
    const Helpers helpers = {
        this,
        [](void* self, Gate* gate) -> const Gate* {
          return static_cast<Runtime*>(self)->CompileCallee(
              *static_cast<Entry*>(gate));
        },
        [](void* self, uint32_t site) {
          auto& runtime = *static_cast<Runtime*>(self);
          return runtime.SlowStep(SiteId{site},
                                  runtime.machine_.ActionAt(SiteId{site}));
        },
        [](void* self, Cell token) {
          return static_cast<Runtime*>(self)->CallIndirect(token);
        },
        [](void* self, uint32_t exit, const SavedHomes* homes) {
          static_cast<Runtime*>(self)->TakeExit(exit, *homes);
        }};
    stubs_ = MakeStubs(*space_, helpers, host_stack_);
    just_return_.code = stubs_.just_return;
    for (Entry& entry : entries_) entry.code = stubs_.compile;
    return stubs_.enter != nullptr;
  }

  bool Refuse(Entry& entry, std::string_view why) {
    entry.refused = true;
    ++statistics_.refusals;
    log_.NotCompiled(entry.site, entry.kind, why);
    vm_.engine().Thread(
        entry.site, vm_.code()[machine_.info()[Index(entry.site)].code].end);
    return false;
  }

  bool Compile(Entry& entry) {
    if (entry.refused) return false;
    const auto start = std::chrono::steady_clock::now();
    if (!Start() || statistics_.code_bytes > kMostCodeBytes) {
      return Refuse(entry, "there is no memory for machine code");
    }
    Region region = ChooseRegion(vm_, advice_, entry.site, entry.kind);
    if (region.blocks.empty()) return Refuse(entry, region.refusal);
    PlaceStackChecks(region, machine_, entry.cautious);
    Function function = BuildValues(region, machine_, advice_);
    Optimise(function, machine_.memory_span);
    const Allocation allocation = Allocate(function);
    ++entry.version;
    const Linkage linkage = {
        stubs_,
        machine_.stack_cells,
        &host_stack_,
        word_gates_.get(),
        [&](SiteId site) { return entry_at_[Index(site)]; },
        [&](const Value& instruction) {
          return exits_.Add(function, allocation, instruction, entry.site,
                            entry.version);
        }};
    const std::span<const char> code =
        Emit(function, allocation, linkage, *space_);
    if (code.empty())
      return Refuse(entry, "its machine code could not be written");
    entry.code = code.data();

    ++statistics_.regions;
    statistics_.code_bytes += code.size();
    statistics_.nanoseconds +=
        std::chrono::nanoseconds(std::chrono::steady_clock::now() - start)
            .count();
    log_.Compiled(entry.site, region, code);
    return true;
  }

  const Gate* CompileCallee(Entry& entry) {
    if (Compile(entry)) return &entry;
    machine_.site = entry.site;
    return nullptr;
  }

  // Has the engine do the instruction. Compiled code can go on after it only if
  // the frames that it knows of are as they were.
  const Gate* SlowStep(SiteId site, vm::Action action) {
    const int64_t returns = machine_.depth[kReturnStack];
    const int64_t locals = machine_.depth[kLocalsStack];
    const uint64_t disturbances = disturbances_;
    machine_.site = site;
    thrown_ = vm_.engine().StepCarefully(action);
    const bool usual = thrown_ == 0 && machine_.site == site + 1 &&
                       machine_.depth[kReturnStack] == returns &&
                       machine_.depth[kLocalsStack] == locals &&
                       disturbances_ == disturbances;
    return usual ? &just_return_ : nullptr;
  }

  // Forth that a built-in starts runs in the engine, where it could rewrite the
  // return addresses of the compiled words that are waiting for it.
  void OnStart(vm::WordId /*word*/) override {
    if (host_stack_.entered_at != 0) watched_.push_back(NewestReturns());
  }
  void OnFinish() override {
    if (host_stack_.entered_at == 0) return;
    const Returns& before = watched_.back();
    const vm::UCell* cells = machine_.stack(kReturnStack) + before.depth;
    if (!std::equal(before.cells.begin(), before.cells.end(),
                    cells - before.cells.size())) {
      ++disturbances_;
    }
    watched_.pop_back();
  }
  struct Returns {
    int64_t depth;
    std::array<vm::UCell, 32> cells;
  };
  Returns NewestReturns() const {
    Returns returns = {machine_.depth[kReturnStack]};
    // The margin below the stack makes this safe at any depth.
    std::copy_n(
        machine_.stack(kReturnStack) + returns.depth - returns.cells.size(),
        returns.cells.size(), returns.cells.begin());
    return returns;
  }

  const Gate* GateOf(vm::WordId word) {
    if (word == vm::kNoWord || vm_.dictionary().ActionMayChange(word))
      return nullptr;
    const vm::Action action = vm_.dictionary().ActionOf(word);
    if (action.op == Op::kLiteral) {
      return &pushers_.emplace_back(Gate{stubs_.push, action.operand});
    }
    if (Traits(action.op).flow != vm::Flow::kCall) return nullptr;
    const Entry* entry = entry_at_[Index(machine_.Destination(action))];
    if (action.op == Op::kCall) return entry;
    return &pushers_.emplace_back(
        Gate{stubs_.push_then_next, vm::PackedAddress(action.operand), entry});
  }

  // The caller has taken the token and pushed its return, as for a call.
  const Gate* CallIndirect(Cell token) {
    const vm::WordId word = vm_.dictionary().Executable(token);
    if (word != vm::kNoWord) {
      const Gate*& gate = word_gates_[token - vm::kExecutionTokenBase];
      if (gate == nullptr) gate = GateOf(word);
      if (gate != nullptr && machine_.depth[kDataStack] < machine_.stack_cells)
        return gate;
    }

    int64_t& return_depth = machine_.depth[kReturnStack];
    vm::UCell& top = machine_.stack(kReturnStack)[--return_depth];
    const int64_t depth = return_depth;
    const vm::UCell return_token = top;
    const auto site =
        static_cast<SiteId>(return_token - vm::kReturnTokenBase - 1);
    machine_.target = word;
    if (SlowStep(site, word == vm::kNoWord
                           ? vm::Action{}
                           : vm_.dictionary().ActionOf(word)) != nullptr) {
      ++return_depth;
      return &just_return_;
    }
    const bool called = thrown_ == 0 && return_depth == depth + 1 &&
                        top == return_token && machine_.site != site + 1;
    return called ? entry_at_[Index(machine_.site)] : nullptr;
  }

  void TakeExit(uint32_t number, const SavedHomes& homes) {
    ++statistics_.exits;
    const ExitTable::Row& row = exits_.Take(number, homes, machine_);
    const Reason reason = row.exit.reason;
    Entry& entry = *entry_at_[Index(row.entry)];
    if (reason == Reason::kExpected || row.version != entry.version ||
        row.taken != options_.patience / 4 * row.version + 1) {
      return;
    }
    DefinitionAdvice& advice = advice_.DefinitionAt(row.exit.site);
    if (reason == Reason::kColdPath) advice.keep_cold_paths = true;
    if (reason == Reason::kAddressCheck) advice.exact_addresses = true;
    if (reason == Reason::kUnusualOperand) advice.at(row.exit.site).slow = true;
    // A cautious check fails only when the stack really is too shallow.
    if (reason == Reason::kStackCheck && std::exchange(entry.cautious, true))
      return;
    entry.code = stubs_.compile;
    log_.Discarded(entry.site, entry.kind, row.exit.site, reason);
  }

  struct Free {
    void operator()(void* memory) const { free(memory); }
  };

  vm::Vm& vm_;
  vm::Machine& machine_;
  const Options options_;
  Advice advice_;
  Log log_;
  Statistics statistics_;

  std::unique_ptr<CodeSpace> space_;
  Stubs stubs_{};
  HostStack host_stack_;
  ExitTable exits_;
  std::deque<Entry> entries_;
  // By site; null for most.
  std::vector<Entry*> entry_at_;
  // By word. It comes from calloc, so that only the pages in use are committed.
  std::unique_ptr<const Gate*[], Free> word_gates_;
  std::deque<Gate> pushers_;
  Gate just_return_;

  // The code to give the engine on handing back.
  Cell thrown_ = 0;
  std::vector<Returns> watched_;
  uint64_t disturbances_ = 0;
};

}  // namespace

std::unique_ptr<NativeCompiler> NativeCompiler::Attach(vm::Vm& vm,
                                                       const Options& options) {
  if (options.mode == Mode::kNone) return nullptr;
  return std::make_unique<Runtime>(vm, options);
}

}  // namespace forthsight::native
