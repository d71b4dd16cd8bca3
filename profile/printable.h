// Keys are arbitrary bytes, so all that shows them to people goes through this.

#ifndef FORTHSIGHT_PROFILE_PRINTABLE_H_
#define FORTHSIGHT_PROFILE_PRINTABLE_H_

#include <string>
#include <string_view>

namespace forthsight::profile {

// Valid UTF-8 with nothing that acts on a terminal or reorders text. Each byte
// of such a character, and each byte that is not UTF-8, becomes \xNN.
std::string Printable(std::string_view bytes);

}  // namespace forthsight::profile

#endif  // FORTHSIGHT_PROFILE_PRINTABLE_H_
