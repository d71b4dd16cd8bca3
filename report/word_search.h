// Finds the word that a user means by a name.

#ifndef FORTHSIGHT_REPORT_WORD_SEARCH_H_
#define FORTHSIGHT_REPORT_WORD_SEARCH_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace forthsight::report {

// The index of the key that is `name`: exactly, or else as it is printed, or
// else in lower case, or else as the only redefinition. The error names `path`
// and the keys that come close.
absl::StatusOr<uint32_t> FindWord(const std::vector<std::string>& keys,
                                  const std::string& name,
                                  const std::string& path);

// The other keys that differ from keys[index] only in their " #N".
std::vector<uint32_t> Namesakes(const std::vector<std::string>& keys,
                                uint32_t index);

}  // namespace forthsight::report

#endif  // FORTHSIGHT_REPORT_WORD_SEARCH_H_
