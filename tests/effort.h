// How far property tests search. FORTHSIGHT_EFFORT is a percentage of the usual
// number of cases: sanitizer builds lower it, and a hunt for a fault raises it.

#ifndef FORTHSIGHT_TESTS_EFFORT_H_
#define FORTHSIGHT_TESTS_EFFORT_H_

#include <cstdint>
#include <cstdlib>

namespace forthsight {

inline uint32_t Cases(uint32_t usual) {
  const char* percent = std::getenv("FORTHSIGHT_EFFORT");
  if (percent == nullptr) return usual;
  return (usual * std::strtoul(percent, nullptr, 10) + 99) / 100;
}

}  // namespace forthsight

#endif  // FORTHSIGHT_TESTS_EFFORT_H_
