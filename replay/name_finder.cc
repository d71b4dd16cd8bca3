#include "replay/name_finder.h"

#include <algorithm>
#include <cstddef>

#include "profile/rule.h"

namespace forthsight::replay {
namespace {

bool FitsKey(const profile::Name& name) {
  return name.text.size() <= vm::NameKey::kWholeBytes;
}

std::vector<const profile::Name*> Hottest(const profile::Profile& profile,
                                          size_t most) {
  std::vector<const profile::Name*> names;
  names.reserve(profile.names.size());
  for (const profile::Name& name : profile.names) names.push_back(&name);
  std::stable_sort(names.begin(), names.end(),
                   [](const profile::Name* a, const profile::Name* b) {
                     return a->heat > b->heat;
                   });
  names.resize(std::min(names.size(), most));
  return names;
}

}  // namespace

std::unique_ptr<NameFinder> NameFinder::Attach(const profile::Profile& profile,
                                               vm::Vm& vm,
                                               LookupOptions options) {
  std::unique_ptr<NameFinder> finder;
  if (options.cache || options.pipelining) {
    finder.reset(new NameFinder(profile, vm, options));
  }
  vm.set_finder(finder.get());
  return finder;
}

NameFinder::NameFinder(const profile::Profile& profile, vm::Vm& vm,
                       LookupOptions options)
    : dictionary_(vm.dictionary()),
      actions_(vm.machine().actions()),
      options_(options) {
  const auto hottest = Hottest(profile, kPredictingNames);
  if (options.cache) FillCache(hottest);
  if (options.pipelining) LearnSuccessors(profile, hottest);
  Resolve(nothing_);
}

void NameFinder::FillCache(const std::vector<const profile::Name*>& hottest) {
  for (size_t i = 0; i < std::min(hottest.size(), kCachedNames); ++i) {
    Answer& slot = CacheSlot(vm::NameKey::Of(hottest[i]->text));
    if (FitsKey(*hottest[i]) && slot.name == vm::kNoName) {
      slot = Watch(hottest[i]->text);
    }
  }
}

void NameFinder::LearnSuccessors(
    const profile::Profile& profile,
    const std::vector<const profile::Name*>& hottest) {
  std::vector<Prediction*> made(profile.names.size());
  for (const profile::Name* name : hottest) {
    const profile::NameId next = profile::PredictName(
        profile, static_cast<profile::NameId>(name - profile.names.data()));
    if (next == profile::kNoName || !FitsKey(profile.name(next))) continue;
    Prediction*& prediction = made[Index(next)];
    if (prediction == nullptr) {
      prediction = &predictions_.emplace_back();
      prediction->answer = Watch(profile.name(next).text);
      Resolve(*prediction);
    }
    const size_t id = vm::Index(dictionary_.Watch(name->text));
    successors_.resize(std::max(successors_.size(), id + 2), &nothing_);
    successors_[id] = prediction;
  }
}

NameFinder::Answer NameFinder::Watch(std::string_view name) {
  Answer answer = {vm::NameKey::Of(name), dictionary_.Watch(name)};
  Resolve(answer);
  return answer;
}

void NameFinder::Resolve(Answer& answer) const {
  answer.word = dictionary_.Find(answer.name);
  answer.generation = dictionary_.generation();
}

void NameFinder::Resolve(Prediction& prediction) const {
  Resolve(prediction.answer);
  const vm::WordId word = prediction.answer.word;
  if (word == vm::kNoWord) {
    // A prefetch of an unmapped address is slow.
    prediction.header = prediction.action = &prediction;
  } else {
    prediction.header = &dictionary_[word].immediate;
    prediction.action = actions_ + Index(word);
  }
}

inline void NameFinder::Expect(vm::NameId name) {
  expected_ =
      successors_[std::min<size_t>(vm::Index(name), successors_.size() - 1)];
  if (!IsCurrent(expected_->answer)) [[unlikely]]
    Resolve(*expected_);
  __builtin_prefetch(expected_->header);
  __builtin_prefetch(expected_->action);
}

vm::WordId NameFinder::Find(std::string_view name) {
  const vm::NameKey key = dictionary_.KeyOf(name);
  const auto found = [this](vm::NameId id, vm::WordId word) {
    if (options_.pipelining) Expect(id);
    return word;
  };
  ++lookups_;

  if (options_.pipelining) {
    const Answer& answer = expected_->answer;
    predicted_ += expected_ != &nothing_ ? 1 : 0;
    if (answer.key.Difference(key) == 0) {
      ++pipelining_hits_;
      // The word that ran meanwhile may have changed the name's meaning.
      if (!IsCurrent(answer)) [[unlikely]]
        Resolve(*expected_);
      return found(answer.name, answer.word);
    }
  }
  if (options_.cache) {
    Answer& answer = CacheSlot(key);
    if (answer.key.Difference(key) == 0) {
      ++cache_hits_;
      if (!IsCurrent(answer)) [[unlikely]]
        Resolve(answer);
      return found(answer.name, answer.word);
    }
  }
  const vm::NameTable::Slot& slot = dictionary_.Probe(name, key);
  return found(slot.name, dictionary_.Find(slot));
}

LookupCounters NameFinder::counters() const {
  const uint64_t asked = options_.cache ? lookups_ - pipelining_hits_ : 0;
  return {lookups_, cache_hits_, asked - cache_hits_, pipelining_hits_,
          predicted_ - pipelining_hits_};
}

}  // namespace forthsight::replay
