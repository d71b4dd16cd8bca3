#include "vm/text/code.h"

#include "vm/vm.h"

namespace forthsight::vm {

uint64_t Code::BodyHash(WordId word, std::span<const Draft> drafts) const {
  StableHash hash;
  for (const Draft& draft : drafts) {
    hash.Add(draft.word == word ? "recurse" : vm_.dictionary()[draft.word].key);
    hash.Add(draft.local_destination ? draft.action.operand : 0);
  }
  return hash.value();
}

void Code::Seal(WordId word, std::span<const Draft> drafts) {
  Machine& machine = vm_.machine();
  if (machine.last_site + drafts.size() >= kMaxSites) {
    throw Throw{kDictionaryOverflow};
  }
  const CodeId id{size()};
  const auto first = static_cast<SiteId>(machine.last_site + 1);
  const SiteId end = first + Signed(drafts.size());
  Instruction* const code = machine.code() + Index(first);
  SiteInfo* const info = machine.info() + Index(first);
  for (size_t i = 0; i < drafts.size(); ++i) {
    const Draft& draft = drafts[i];
    const UCell operand = draft.action.operand;
    info[i] = {draft.word, id, draft.line, draft.action.op, false};
    code[i].operand = draft.local_destination
                          ? reinterpret_cast<UCell>(code + operand)
                          : operand;
    if (ClosesLoop(draft.action.op)) info[operand].loop_head = true;
  }
  for (SiteId site = first; site != end; site = site + 1) {
    vm_.engine().Thread(site, end);
  }
  machine.last_site += drafts.size();

  const uint64_t hash = BodyHash(word, drafts);
  definitions_.push_back({word, first, end, hash});
  Dictionary& dictionary = vm_.dictionary();
  if (dictionary[word].key.empty()) dictionary.NameByHash(word, hash);
  dictionary[word].code = id;
  vm_.observer().OnCode(id);
  dictionary.SetAction(word, {Op::kCall, reinterpret_cast<UCell>(code)});
}

}  // namespace forthsight::vm
