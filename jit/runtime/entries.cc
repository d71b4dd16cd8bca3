#include "jit/runtime/entries.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "jit/frontend/stack_checks.h"
#include "jit/frontend/values.h"
#include "jit/opt/passes.h"

namespace forthsight::jit {
namespace {

using vm::Op;
using vm::SiteId;

// A definition with this many events of its own in training is compiled at
// once, unless each call is so short that it will probably be inlined instead.
constexpr double kHotEvents = 5000;
constexpr double kEventsPerHotCall = 40;

}  // namespace

Entries::Entries(vm::Vm& vm, const Options& options, const Helpers& helpers)
    : vm_(vm),
      machine_(vm.machine()),
      options_(options),
      helpers_(helpers),
      advice_(vm, options.mode == Mode::kHot ? options.profile : nullptr),
      log_(vm, options) {}

Entries::~Entries() {
  log_.ExplainEmptyDump();
  if (options_.log == nullptr) return;
  for (const Entry& entry : entries_) {
    if (entry.visits == 0 || entry.version > 0 || entry.refused) continue;
    log_.NotCompiled(entry.site, entry.kind, "it was not hot");
  }
  log_.Totals(statistics_);
}

void Entries::Add(vm::CodeId code, vm::Accelerator* accelerator) {
  const vm::Definition& definition = vm_.code()[code];
  const vm::WordId does = vm::Compiler::WordOf(vm::Runtime::kDoes);
  entry_at_.resize(Index(definition.end));
  for (SiteId site = definition.first; site != definition.end;
       site = site + 1) {
    const vm::SiteInfo* info = machine_.info() + Index(site);
    const bool called = site == definition.first || (info - 2)->word == does;
    if (!called && !info->loop_head) continue;
    entry_at_[Index(site)] = &entries_.emplace_back(Entry{
        {stubs_.compile}, site, called ? EntryKind::kWord : EntryKind::kLoop});
    vm_.engine().Divert(site, accelerator);
  }
}

bool Entries::IsDue(Entry& entry) {
  ++entry.visits;
  const bool loop = entry.kind == EntryKind::kLoop;
  if (options_.mode == Mode::kAll && !loop) return true;
  if (entry.visits == 1 && !loop && options_.profile != nullptr) {
    const DefinitionAdvice& advice = advice_.DefinitionAt(entry.site);
    const double calls = advice.sites[0].executions - advice.sites[0].repeats;
    if (advice.events >= std::max(kHotEvents, kEventsPerHotCall * calls))
      return true;
  }
  return entry.visits >= options_.patience * (loop ? 3 : 1);
}

// Nothing is mapped until a program turns out to need it.
bool Entries::Start() {
  if (memory_ != nullptr) return stubs_.enter != nullptr;
  memory_ = std::make_unique<CodeMemory>();
  back_end_ = BackEnd::ForHost(*memory_);
  word_gates_.reset(
      static_cast<const Gate**>(calloc(vm::kMaxWords, sizeof(void*))));
  if (word_gates_ == nullptr) return false;
  stubs_ = back_end_->MakeStubs(helpers_, host_stack_);
  for (const Stubs::Named& stub : stubs_.all) log_.Stub(stub.name, stub.code);
  for (Entry& entry : entries_) entry.code = stubs_.compile;
  return stubs_.enter != nullptr;
}

bool Entries::Refuse(Entry& entry, std::string_view why) {
  entry.refused = true;
  if (entry.kind == EntryKind::kPrimitive) return false;
  ++statistics_.refusals;
  log_.NotCompiled(entry.site, entry.kind, why);
  vm_.engine().Thread(entry.site,
                      vm_.code()[machine_.info()[Index(entry.site)].code].end);
  return false;
}

bool Entries::Compile(Entry& entry) {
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
  const Processor processor = back_end_->processor();
  log_.Dump(entry.site, entry.kind, "before optimising", function);
  RunPasses(AllPasses(), function, {processor, machine_.memory_span},
            options_.verify);
  log_.Dump(entry.site, entry.kind, "after optimising", function);
  const Allocation allocation = Allocate(function, processor);
  ++entry.version;
  exits_.Begin(function, processor);
  const Linkage linkage = {stubs_,
                           machine_.stack_cells,
                           &host_stack_,
                           word_gates_.get(),
                           [&](SiteId site) { return At(site); },
                           [&](SiteId site) { return AddSlowSite(site); },
                           [&](const Value& instruction) {
                             return exits_.Add(function, allocation,
                                               instruction, &entry,
                                               entry.version);
                           }};
  const std::span<const char> code =
      back_end_->Emit(function, allocation, linkage);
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

const SlowSite* Entries::AddSlowSite(SiteId site) {
  const vm::Action action = machine_.ActionAt(site);
  const vm::WordId word = machine_.info()[Index(site)].word;
  const bool short_cut = action.op == Op::kHost && action.operand == 0;
  return &slow_sites_.emplace_back(SlowSite{
      site, action, short_cut ? &vm_.dictionary()[word].function : nullptr});
}

const Gate* Entries::GateOf(vm::WordId word, SiteId caller) {
  const Gate*& gate = word_gates_[Index(word)];
  if (gate == nullptr) gate = MakeGate(word, caller);
  return gate;
}

const Gate* Entries::MakeGate(vm::WordId word, SiteId caller) {
  const vm::Action action = vm_.dictionary().ActionOf(word);
  if (action.op == Op::kHost || vm_.dictionary().ActionMayChange(word))
    return nullptr;
  if (Traits(action.op).flow != vm::Flow::kCall) {
    Entry& entry =
        primitives_
            .try_emplace(
                word,
                Entry{{stubs_.compile}, caller, EntryKind::kPrimitive, word})
            .first->second;
    if (entry.code == stubs_.compile) Compile(entry);
    return entry.refused ? nullptr : &entry;
  }
  const Entry* entry = At(machine_.Destination(action));
  if (action.op == Op::kCall) return entry;
  return &pushers_.emplace_back(
      Gate{stubs_.push_then_next, vm::PackedAddress(action.operand), entry});
}

const Entry& Entries::TakeExit(uint32_t number, const vm::UCell* homes) {
  ++statistics_.exits;
  const ExitTable::Row& row = exits_.Take(number, homes, machine_);
  Entry& entry = *static_cast<Entry*>(row.entry);
  if (row.exit.reason != Reason::kExpected && row.version == entry.version &&
      row.taken == options_.patience / 4 * row.version + 1) {
    Learn(entry, row.exit);
  }
  return entry;
}

void Entries::Learn(Entry& entry, const Exit& exit) {
  if (entry.kind == EntryKind::kPrimitive) {
    entry.refused = true;
    word_gates_[Index(entry.primitive)] = nullptr;
    return;
  }
  const Reason reason = exit.reason;
  DefinitionAdvice& advice = advice_.DefinitionAt(exit.site);
  if (reason == Reason::kColdPath) advice.keep_cold_paths = true;
  if (reason == Reason::kAddressCheck) advice.exact_addresses = true;
  if (reason == Reason::kUnusualOperand) advice.at(exit.site).slow = true;
  // A cautious check fails only when the stack really is too shallow.
  if (reason == Reason::kStackCheck && std::exchange(entry.cautious, true))
    return;
  entry.code = stubs_.compile;
  log_.Discarded(entry.site, entry.kind, exit.site, reason);
}

}  // namespace forthsight::jit
