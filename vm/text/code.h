// Finished colon definitions. Their instructions never change and are never
// released, so whatever is known of a site stays true.

#ifndef FORTHSIGHT_VM_TEXT_CODE_H_
#define FORTHSIGHT_VM_TEXT_CODE_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "vm/engine/cell.h"
#include "vm/engine/machine.h"

namespace forthsight::vm {

class Vm;

// An instruction of a definition that is still open.
struct Draft {
  WordId word;
  Action action;
  uint32_t line = 0;
  // The op's destination is the draft with the index in `action.operand`.
  bool local_destination = false;
  // From Code::AddLocalName, if the instruction is about a local.
  uint32_t local_name = 0;
};

struct Definition {
  WordId word;
  // Its DOES> parts lie within.
  SiteId first;
  SiteId end;
  // Covers the keys of its words and the shape of its branches, and so no
  // address, token, number or path.
  uint64_t body_hash;
};

class Code {
 public:
  explicit Code(Vm& vm) : vm_(vm) {}

  // Makes the drafts the action of `word`. They must end with a return.
  void Seal(WordId word, std::span<const Draft> drafts);

  const Definition& operator[](CodeId code) const {
    return definitions_[Index(code)];
  }
  uint32_t size() const { return definitions_.size(); }

  // The names of locals are kept only so that SEE can show them.
  uint32_t AddLocalName(std::string_view name);
  // Empty if the site is about no local.
  std::string_view LocalNameAt(SiteId site) const;

 private:
  uint64_t BodyHash(WordId word, std::span<const Draft> drafts) const;

  Vm& vm_;
  std::vector<Definition> definitions_;
  std::vector<std::string> local_names_{""};
  // In the order of the sites.
  std::vector<std::pair<SiteId, uint32_t>> local_sites_;
};

// FNV-1a. Profiles hold these hashes, so the function can never change.
class StableHash {
 public:
  void Add(std::string_view text) {
    Add(text.size());
    for (const char byte : text) AddByte(byte);
  }
  void Add(uint32_t number) {
    for (int shift = 0; shift < 32; shift += 8) AddByte(number >> shift);
  }
  uint64_t value() const { return value_; }

 private:
  void AddByte(uint8_t byte) { value_ = (value_ ^ byte) * 0x100'0000'01b3; }

  uint64_t value_ = 0xcbf2'9ce4'8422'2325;
};

}  // namespace forthsight::vm

#endif  // FORTHSIGHT_VM_TEXT_CODE_H_
