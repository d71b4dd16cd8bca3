// A program that writes words from a template may write thousands, each of
// which runs too little to repay compiling. Brief definitions that differ only
// in their numbers are a family, and indirect calls of them share one region.

#ifndef FORTHSIGHT_JIT_RUNTIME_FAMILIES_H_
#define FORTHSIGHT_JIT_RUNTIME_FAMILIES_H_

#include <cstddef>
#include <cstdint>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "vm/vm.h"

namespace forthsight::jit {

// Whether the engine would be done with the word before it could have entered
// its code. Such a word is compiled only when compiled code calls it.
bool IsBrief(vm::Machine& machine, vm::SiteId first, vm::SiteId end);

struct Family {
  struct Member {
    vm::WordId word;
    vm::UCell first_number;
  };

  // Of its first member, from which the region is made.
  vm::SiteId model;
  uint32_t size = 0;
  // Those that have joined since its user last emptied this.
  absl::InlinedVector<Member, 1> newcomers;
};

class Families {
 public:
  explicit Families(vm::Vm& vm) : vm_(vm) {}

  // The family that the word resembles, or null. It lasts until the next call.
  // A word that had no kin near it may not have been made a member.
  Family* Of(vm::WordId word);

 private:
  static constexpr size_t kLeastRoom = 4096;

  void Add(const vm::Definition& definition);

  vm::Vm& vm_;
  uint32_t definitions_seen_ = 0;
  // With so many families, those of one word are forgotten.
  size_t room_ = kLeastRoom;
  absl::flat_hash_map<uint64_t, Family> by_hash_;
};

}  // namespace forthsight::jit

#endif  // FORTHSIGHT_JIT_RUNTIME_FAMILIES_H_
