#include "replay/word_replayer.h"

#include <cstdint>
#include <optional>
#include <vector>

#include "replay/bound_program.h"
#include "replay/word_probe.h"
#include "vm/limits.h"
#include "vm/observer.h"

namespace forthsight::replay {
namespace {

class WordReplayer final : public Replayer, private vm::Observer {
 public:
  explicit WordReplayer(const profile::Profile& profile)
      : profile_(profile),
        rows_(new WordRow[vm::kMaxWords]),
        predicted_by_(profile.words.size()),
        probe_{{{}, rows_.get(), &before_first_}} {}

  std::unique_ptr<vm::Engine> MakeEngine() override {
    return MakeWordEngine(&probe_);
  }

  void Attach(vm::Vm& vm) override {
    vm_ = &vm;
    program_.emplace(profile_, vm, [this](profile::WordId moved) {
      for (WordRow* row : predicted_by_[Index(moved)]) Aim(*row, moved);
    });
    vm.set_observer(this);
  }

  Results Count() const override {
    Results results = {profile::Counters(profile_),
                       std::vector<uint64_t>(words_.size())};
    profile::Counters& counters = results.counters;
    for (uint32_t word = 0; word < words_.size(); ++word) {
      if (!words_[word].has_row) continue;
      const profile::Tally all = TallyOf(rows_[word]);
      const profile::Tally decisions = DecisionsOf(word);
      const uint64_t events =
          all.attempts + (probe_.hot.last == &rows_[word] ? 1 : 0);
      counters.events += events;
      counters.transitions += all.attempts;
      counters.decisions += decisions.attempts;

      const profile::WordId bound = program_->binding().word(word);
      if (bound == profile::kNoWord) {
        counters.unmatched_events += events;
        results.unmatched[word] = events;
      } else if (profile_.word(bound).chain.length > 0) {
        counters.words[Index(bound)] = {{all}, all.hits};
        counters.on_decisions += decisions;
      }
    }
    return results;
  }

 private:
  // A row does not tell decisions from other transitions, because a word's
  // transitions are all of one kind until DOES> changes it.
  struct WordState {
    // An unfinished :NONAME has none.
    bool has_row = false;
    bool decides = false;
    // Its transitions, and the decisions among them, when `decides` was set.
    profile::Tally earlier;
    profile::Tally earlier_decisions;
  };

  static profile::Tally TallyOf(const WordRow& row) {
    return {row.transitions, row.hits};
  }

  profile::Tally DecisionsOf(uint32_t word) const {
    const WordState& state = words_[word];
    profile::Tally decisions = state.earlier_decisions;
    if (state.decides) {
      const profile::Tally now = TallyOf(rows_[word]);
      decisions += {now.attempts - state.earlier.attempts,
                    now.hits - state.earlier.hits};
    }
    return decisions;
  }

  void NoteOp(vm::WordId word, vm::Op op) {
    const bool decides =
        program_->DecisionOf(word, op) != profile::Decision::kNone;
    if (decides == words_[Index(word)].decides) return;
    words_[Index(word)] = {true, decides, TallyOf(rows_[Index(word)]),
                           DecisionsOf(Index(word))};
  }

  void Aim(WordRow& row, profile::WordId predicted) const {
    const Whereabouts& where = program_->Where(predicted);
    if (where.entry == nullptr) return;
    row.predicted = where.word;
    row.entry = where.entry;
    row.code = where.code;
  }

  void OnWord(vm::WordId word) override {
    if (Index(word) >= words_.size()) words_.resize(Index(word) + 1);
    words_[Index(word)].has_row = true;
    WordRow& row = rows_[Index(word)];
    row = {.predicted = vm::kNoWord, .entry = &row, .code = &row};
    const profile::WordId bound = program_->BindWord(word);
    NoteOp(word, vm_->dictionary().ActionOf(word).op);
    if (bound == profile::kNoWord) return;
    const profile::Chain& chain = profile_.word(bound).chain;
    if (chain.length == 0) return;
    predicted_by_[Index(chain.words[0])].push_back(&row);
    Aim(row, chain.words[0]);
  }

  void OnCode(vm::CodeId code) override {
    program_->BindCode(code);
    // A run-time name such as (if) has no action: only its sites have an op.
    const vm::Definition& definition = vm_->code()[code];
    for (vm::SiteId site = definition.first; site != definition.end;
         site = site + 1) {
      const vm::SiteInfo& info = vm_->machine().info()[Index(site)];
      if (vm::Traits(info.op).flow == vm::Flow::kBranch) {
        NoteOp(info.word, info.op);
      }
    }
  }

  void OnAction(vm::WordId word) override {
    program_->UpdateAction(word);
    NoteOp(word, vm_->dictionary().ActionOf(word).op);
  }

  void OnStart(vm::WordId word) override { probe_.hot.Target(word); }

  const profile::Profile& profile_;
  vm::Vm* vm_ = nullptr;
  std::optional<BoundProgram> program_;
  // These two are by vm::WordId.
  std::unique_ptr<WordRow[]> rows_;
  std::vector<WordState> words_;
  // By profile::WordId.
  std::vector<std::vector<WordRow*>> predicted_by_;
  WordRow before_first_ = {};
  WordProbe probe_;
};

}  // namespace

std::unique_ptr<Replayer> MakeWordReplayer(const profile::Profile& profile) {
  return std::make_unique<WordReplayer>(profile);
}

}  // namespace forthsight::replay
