#include "profile/history.h"

#include <zlib.h>

#include <cstdint>
#include <string_view>

namespace forthsight::profile {

uint8_t OutcomeOfTarget(std::string_view key) {
  constexpr int kBranchOutcomes = 2;
  constexpr int kTargetOutcomes = (1 << kBitsPerDecision) - kBranchOutcomes;
  const uLong hash =
      crc32_z(0, reinterpret_cast<const Bytef*>(key.data()), key.size());
  return kBranchOutcomes + hash % kTargetOutcomes;
}

}  // namespace forthsight::profile
