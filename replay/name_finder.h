// Name lookup with a profile's help. There are two aids, each with its switch:
//
// - The hot-words cache holds the answers for the profile's hottest names.
// - Pipelining resolves the name that is predicted to come next, and prefetches
//   its word, so that this overlaps the running of the present one.
//
// The profile only chooses which names to remember. Every answer comes from the
// dictionary, and is used only while the dictionary's generation is the same.

#ifndef FORTHSIGHT_REPLAY_NAME_FINDER_H_
#define FORTHSIGHT_REPLAY_NAME_FINDER_H_

#include <array>
#include <cstdint>
#include <deque>
#include <memory>
#include <string_view>
#include <vector>

#include "profile/profile.h"
#include "vm/engine/cell.h"
#include "vm/text/dictionary.h"
#include "vm/text/name_table.h"
#include "vm/vm.h"

namespace forthsight::replay {

struct LookupOptions {
  bool cache = false;
  bool pipelining = false;
};

// Those that make whole programs faster: see docs/performance.md.
inline constexpr LookupOptions kWinningLookups = {};

struct LookupCounters {
  uint64_t lookups = 0;
  // The cache is asked when pipelining has not answered.
  uint64_t cache_hits = 0;
  uint64_t cache_misses = 0;
  // For the lookups that a name was predicted for.
  uint64_t pipelining_hits = 0;
  uint64_t pipelining_misses = 0;
};

class NameFinder final : public vm::Finder {
 public:
  // The VM uses the finder from now on, so it must outlast the VM's runs. With
  // neither aid, this gives null and leaves the VM its plain lookup.
  static std::unique_ptr<NameFinder> Attach(const profile::Profile& profile,
                                            vm::Vm& vm, LookupOptions options);

  vm::WordId Find(std::string_view name) override;

  LookupCounters counters() const;

 private:
  static constexpr int kCacheBits = 10;
  static constexpr size_t kCachedNames = 512;
  // This bounds the time that Attach takes with a large profile.
  static constexpr size_t kPredictingNames = 4096;

  // A name of at most NameKey::kWholeBytes, and what it last meant.
  struct alignas(32) Answer {
    vm::NameKey key;
    vm::NameId name = vm::kNoName;
    vm::WordId word = vm::kNoWord;
    uint64_t generation = 0;
  };
  struct Prediction {
    Answer answer;
    // What the text interpreter will read of the word.
    const void* header = nullptr;
    const void* action = nullptr;
  };

  NameFinder(const profile::Profile& profile, vm::Vm& vm,
             LookupOptions options);

  void FillCache(const std::vector<const profile::Name*>& hottest);
  void LearnSuccessors(const profile::Profile& profile,
                       const std::vector<const profile::Name*>& hottest);
  Answer Watch(std::string_view name);

  bool IsCurrent(const Answer& answer) const {
    return answer.generation == dictionary_.generation();
  }
  void Resolve(Answer& answer) const;
  void Resolve(Prediction& prediction) const;
  // Gets ready for the lookup that comes after that of `name`.
  void Expect(vm::NameId name);

  Answer& CacheSlot(vm::NameKey key) {
    return cache_[key.Hash() >> (64 - kCacheBits)];
  }

  vm::Dictionary& dictionary_;
  const vm::Action* actions_;
  const LookupOptions options_;

  // Direct-mapped: of two names that share a slot, the hotter has it.
  std::array<Answer, size_t{1} << kCacheBits> cache_;

  // It matches no name, and stands for "no prediction" without a branch.
  Prediction nothing_;
  std::deque<Prediction> predictions_;
  // By vm::NameId. The last one serves all later names.
  std::vector<Prediction*> successors_ = {&nothing_};
  Prediction* expected_ = &nothing_;

  uint64_t lookups_ = 0;
  uint64_t cache_hits_ = 0;
  uint64_t predicted_ = 0;
  uint64_t pipelining_hits_ = 0;
};

}  // namespace forthsight::replay

#endif  // FORTHSIGHT_REPLAY_NAME_FINDER_H_
