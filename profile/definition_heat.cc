#include "profile/definition_heat.h"

#include <cstddef>
#include <cstdint>

#include "profile/profile.h"

namespace forthsight::profile {
namespace {

InstructionHeat HeatOfInstruction(const Site& site) {
  InstructionHeat heat = {.executions = site.total()};
  for (const SiteSuccessor& next : site.successors) {
    if (next.step == Step::kTaken) heat.taken += next.heat;
    if (next.step == Step::kNotTaken) heat.not_taken += next.heat;
    if (next.step == Step::kIndirect) {
      heat.targets.push_back({next.word, next.heat});
    }
  }
  return heat;
}

}  // namespace

DefinitionHeat HeatOf(const Profile& profile, const Definition& definition,
                      size_t size) {
  DefinitionHeat heat = {.entries = definition.entries};
  heat.instructions.resize(size);
  for (const Site& site : profile.SitesOf(definition)) {
    heat.events += site.total();
    if (!site.performed && site.position < size) {
      heat.instructions[site.position] = HeatOfInstruction(site);
    }
  }
  return heat;
}

}  // namespace forthsight::profile
