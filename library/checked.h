// Turns the statuses of the internals into the public API's exceptions.

#ifndef FORTHSIGHT_LIBRARY_CHECKED_H_
#define FORTHSIGHT_LIBRARY_CHECKED_H_

#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "forthsight/error.h"

namespace forthsight::library {

inline void Check(const absl::Status& status) {
  if (!status.ok()) throw Error(std::string(status.message()));
}

template <typename T>
T Checked(absl::StatusOr<T> value) {
  Check(value.status());
  return *std::move(value);
}

}  // namespace forthsight::library

#endif  // FORTHSIGHT_LIBRARY_CHECKED_H_
