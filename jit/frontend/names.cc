#include "jit/frontend/names.h"

#include "absl/strings/str_cat.h"
#include "profile/printable.h"
#include "vm/vm.h"

namespace forthsight::jit {

Names NamesIn(vm::Vm& vm) {
  const auto key = [&vm](vm::WordId word) {
    return profile::Printable(vm.dictionary()[word].key);
  };
  const auto site = [&vm, key](vm::SiteId at) {
    const vm::Definition& code = vm.code()[vm.machine().info()[Index(at)].code];
    return absl::StrCat(key(code.word), "+", Index(at) - Index(code.first));
  };
  absl::flat_hash_map<int64_t, vm::WordId> bodies;
  for (uint32_t word = 0; word < vm.dictionary().size(); ++word) {
    const vm::Address body = vm.dictionary()[vm::WordId{word}].body;
    if (body != 0) bodies[vm::Signed(body)] = vm::WordId{word};
  }
  return {site, [&vm, key, site, bodies](int64_t number) {
            const auto bits = static_cast<vm::UCell>(number);
            const vm::UCell word = bits - vm::kExecutionTokenBase;
            const vm::UCell at = bits - vm::kReturnTokenBase;
            if (word < vm.dictionary().size())
              return "'" + key(static_cast<vm::WordId>(word));
            if (at > Index(vm::kFinishSite) && at <= vm.machine().last_site) {
              return "^" + site(static_cast<vm::SiteId>(at));
            }
            const auto body = bodies.find(number);
            return body != bodies.end() ? "&" + key(body->second)
                                        : absl::StrCat(number);
          }};
}

}  // namespace forthsight::jit
