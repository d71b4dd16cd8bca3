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
#include <map>
#include <new>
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

struct SlowSite {
  vm::SiteId site;
  vm::Action action;
  // For a word in C++ that needs no operand, a short cut to it.
  const vm::HostFunction* function;
};

namespace {

using vm::Cell;
using vm::kDataStack;
using vm::kReturnStack;
using vm::Op;
using vm::SiteId;

// Deeper calls hand back, which empties the host's stack.
constexpr uintptr_t kHostStackBytes = 512 << 10;

// A definition with this many events of its own in training is compiled at
// once, unless each call is so short that it will probably be inlined instead.
constexpr double kHotEvents = 5000;
constexpr double kEventsPerHotCall = 40;

// A place where compiled code can begin.
struct Entry : Gate {
  SiteId site;
  EntryKind kind;
  vm::WordId primitive = vm::kNoWord;
  uint32_t visits = 0;
  // How often it has been compiled.
  uint32_t version = 0;
  bool cautious = false;
  bool refused = false;
};

// Notices if the return and locals stacks change under compiled code that is
// waiting for a word in C++. Forth which that word starts could even rewrite
// return addresses.
class FrameWatch {
 public:
  explicit FrameWatch(vm::Machine& machine)
      : machine_(machine),
        returns_(machine.depth[kReturnStack]),
        locals_(machine.depth[kLocalsStack]) {}

  // Call it before any Forth runs.
  void Remember() {
    if (!std::exchange(remembered_, true))
      std::copy_n(Newest(), cells_.size(), cells_.begin());
  }
  bool Intact() const {
    return machine_.depth[kReturnStack] == returns_ &&
           machine_.depth[kLocalsStack] == locals_ &&
           (!remembered_ || std::equal(cells_.begin(), cells_.end(), Newest()));
  }

 private:
  // The margin below the stack makes this safe at any depth.
  const vm::UCell* Newest() const {
    return machine_.stack(kReturnStack) + returns_ - cells_.size();
  }

  vm::Machine& machine_;
  const int64_t returns_;
  const int64_t locals_;
  bool remembered_ = false;
  std::array<vm::UCell, 32> cells_;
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
      const DefinitionAdvice& advice = advice_.DefinitionAt(entry.site);
      return advice.events >= kHotEvents &&
             advice.events >= kEventsPerHotCall * (advice.sites[0].executions -
                                                   advice.sites[0].repeats);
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
        [](void* self, const SlowSite* site) {
          return static_cast<Runtime*>(self)->SlowStep(*site);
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
    if (entry.kind == EntryKind::kPrimitive) return false;
    ++statistics_.refusals;
    log_.NotCompiled(entry.site, entry.kind, why);
    vm_.engine().Thread(
        entry.site, vm_.code()[machine_.info()[Index(entry.site)].code].end);
    return false;
  }

  bool Compile(Entry& entry) {
    if (entry.refused) return false;
    const auto start = std::chrono::steady_clock::now();
    if (!Start()) return Refuse(entry, "there is no memory for machine code");
    Region region =
        entry.kind == EntryKind::kPrimitive
            ? PrimitiveRegion(vm_.dictionary().ActionOf(entry.primitive),
                              entry.site)
            : ChooseRegion(vm_, advice_, entry.site, entry.kind);
    if (region.blocks.empty()) return Refuse(entry, region.refusal);
    PlaceStackChecks(region, machine_, entry.cautious);
    Function function = BuildValues(region, machine_, advice_);
    Optimise(function, machine_.memory_span);
    const Allocation allocation = Allocate(function);
    ++entry.version;
    exits_.Begin(function);
    const Linkage linkage = {
        stubs_,
        machine_.stack_cells,
        &host_stack_,
        word_gates_.get(),
        [&](SiteId site) { return entry_at_[Index(site)]; },
        [&](SiteId site) { return AddSlowSite(site); },
        [&](const Value& instruction) {
          return exits_.Add(function, allocation, instruction, &entry,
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

  const SlowSite* AddSlowSite(SiteId site) {
    const vm::Action action = machine_.ActionAt(site);
    const vm::WordId word = machine_.info()[Index(site)].word;
    const bool short_cut = action.op == Op::kHost &&
                           word > vm::Compiler::WordOf(vm::Runtime::kExit);
    return &slow_sites_.emplace_back(SlowSite{
        site, action, short_cut ? &vm_.dictionary()[word].function : nullptr});
  }

  // Has the engine do the instruction. Compiled code can go on after it only if
  // the frames that it knows of are as they were.
  const Gate* SlowStep(const SlowSite& slow) {
    const SiteId site = slow.site;
    FrameWatch watch(machine_);
    FrameWatch* const outer = std::exchange(watch_, &watch);
    machine_.site = site;
    if (slow.function == nullptr) {
      thrown_ = vm_.engine().StepCarefully(slow.action);
    } else {
      try {
        (*slow.function)(vm_);
        machine_.site = site + 1;
      } catch (const vm::Throw& thrown) {
        thrown_ = thrown.code;
      } catch (const std::bad_alloc&) {
        thrown_ = vm::kDictionaryOverflow;
      }
    }
    watch_ = outer;
    const bool usual =
        thrown_ == 0 && machine_.site == site + 1 && watch.Intact();
    return usual ? &just_return_ : nullptr;
  }

  void OnStart(vm::WordId /*word*/) override {
    if (watch_ != nullptr) watch_->Remember();
  }

  // The site of the indirect call whose return token is on top.
  SiteId CallingSite() const {
    const vm::UCell token =
        machine_.stack(kReturnStack)[machine_.depth[kReturnStack] - 1];
    return static_cast<SiteId>(token - vm::kReturnTokenBase - 1);
  }

  const Gate* GateOf(vm::WordId word) {
    const vm::Action action = vm_.dictionary().ActionOf(word);
    if (action.op == Op::kHost || vm_.dictionary().ActionMayChange(word))
      return nullptr;
    if (Traits(action.op).flow != vm::Flow::kCall) {
      Entry& entry = primitives_
                         .try_emplace(word, Entry{{stubs_.compile},
                                                  CallingSite(),
                                                  EntryKind::kPrimitive,
                                                  word})
                         .first->second;
      if (entry.code == stubs_.compile) Compile(entry);
      return entry.refused ? nullptr : &entry;
    }
    const Entry* entry = entry_at_[Index(machine_.Destination(action))];
    if (action.op == Op::kCall) return entry;
    return &pushers_.emplace_back(
        Gate{stubs_.push_then_next, vm::PackedAddress(action.operand), entry});
  }

  // The caller has taken the token and pushed its return, as for a call.
  const Gate* CallIndirect(Cell token) {
    const vm::WordId word = vm_.dictionary().Executable(token);
    if (word != vm::kNoWord && token == ExecutionToken(word)) {
      const Gate*& gate = word_gates_[Index(word)];
      if (gate == nullptr) gate = GateOf(word);
      if (gate != nullptr && machine_.depth[kDataStack] < machine_.stack_cells)
        return gate;
    }
    return PerformCarefully(word);
  }

  const Gate* PerformCarefully(vm::WordId word) {
    const SiteId site = CallingSite();
    int64_t& return_depth = machine_.depth[kReturnStack];
    const int64_t depth = return_depth--;
    machine_.target = word;
    const vm::Action action =
        word == vm::kNoWord ? vm::Action{} : vm_.dictionary().ActionOf(word);
    if (SlowStep({site, action, nullptr}) != nullptr) {
      ++return_depth;
      return &just_return_;
    }
    const bool called = thrown_ == 0 && return_depth == depth &&
                        CallingSite() == site && machine_.site != site + 1;
    return called ? entry_at_[Index(machine_.site)] : nullptr;
  }

  void TakeExit(uint32_t number, const SavedHomes& homes) {
    ++statistics_.exits;
    const ExitTable::Row& row = exits_.Take(number, homes, machine_);
    const Reason reason = row.exit.reason;
    Entry& entry = *static_cast<Entry*>(row.entry);
    const bool incurable = reason == Reason::kExpected ||
                           row.version != entry.version ||
                           row.taken != options_.patience / 4 * row.version + 1;
    if (entry.kind == EntryKind::kPrimitive) {
      if (!incurable) {
        entry.refused = true;
        word_gates_[Index(entry.primitive)] = nullptr;
      }
      // A primitive pushes no token, and compiled code cannot be returned to
      // now.
      if (PerformCarefully(entry.primitive) != nullptr)
        --machine_.depth[kReturnStack];
      return;
    }
    if (incurable) return;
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
  std::map<vm::WordId, Entry> primitives_;
  std::deque<SlowSite> slow_sites_;
  Gate just_return_;

  // The code to give the engine on handing back.
  Cell thrown_ = 0;
  // Of the innermost slow step.
  FrameWatch* watch_ = nullptr;
};

}  // namespace

std::unique_ptr<NativeCompiler> NativeCompiler::Attach(vm::Vm& vm,
                                                       const Options& options) {
  if (options.mode == Mode::kNone) return nullptr;
  return std::make_unique<Runtime>(vm, options);
}

}  // namespace forthsight::native
