#include "profile/definition_heat.h"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "profile/profile.h"
#include "profile/q48.h"
#include "profile/rule.h"

namespace forthsight::profile {
namespace {

InstructionHeat HeatOfInstruction(const Profile& profile, const Site& site) {
  InstructionHeat heat = {.executions = site.total()};
  const uint64_t total = heat.executions;
  for (const SiteSuccessor& next : site.successors) {
    if (next.step == Step::kTaken) heat.taken += next.heat;
    if (next.step == Step::kNotTaken) heat.not_taken += next.heat;
    if (next.step == Step::kIndirect) {
      heat.targets.push_back(
          {profile.word(next.word).key, next.heat,
           ShouldSpeculate(profile.knobs, total, Q48::Ratio(next.heat, total),
                           profile.knobs.threshold)});
    }
  }
  return heat;
}

}  // namespace

std::optional<DefinitionHeat> HeatOf(const Profile& profile,
                                     std::string_view key, uint64_t body_hash,
                                     size_t size) {
  const Definition* definition = profile.FindDefinition(key, body_hash);
  if (definition == nullptr) return std::nullopt;
  DefinitionHeat heat = {.entries = definition->entries};
  heat.instructions.resize(size);
  for (const Site& site : profile.SitesOf(*definition)) {
    heat.events += site.total();
    if (!site.performed && site.position < size) {
      heat.instructions[site.position] = HeatOfInstruction(profile, site);
    }
  }
  return heat;
}

}  // namespace forthsight::profile
