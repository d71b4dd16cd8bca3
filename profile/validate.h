// The one check of a profile's invariants, run on every load. A profile that
// passes may still give bad advice, but nothing that reads it can go astray.

#ifndef FORTHSIGHT_PROFILE_VALIDATE_H_
#define FORTHSIGHT_PROFILE_VALIDATE_H_

#include "absl/status/status.h"
#include "profile/profile.h"

namespace forthsight::profile {

// A DataLoss error that names the first invariant broken.
absl::Status Validate(const Profile& profile);

}  // namespace forthsight::profile

#endif  // FORTHSIGHT_PROFILE_VALIDATE_H_
