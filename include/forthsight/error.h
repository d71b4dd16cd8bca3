// How the library fails.

#ifndef FORTHSIGHT_ERROR_H_
#define FORTHSIGHT_ERROR_H_

#include <stdexcept>

namespace forthsight {

// A file that is missing, damaged or cannot be written, or a call that makes no
// sense. what() names the cause.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace forthsight

#endif  // FORTHSIGHT_ERROR_H_
