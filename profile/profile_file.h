// Reads and writes .fsprofile files. proto/profile.proto is the schema.

#ifndef FORTHSIGHT_PROFILE_PROFILE_FILE_H_
#define FORTHSIGHT_PROFILE_PROFILE_FILE_H_

#include <cstddef>
#include <string>

#include "absl/status/statusor.h"
#include "profile/profile.h"
#include "proto/input_file.h"

namespace forthsight::profile {

// The most that a profile's records hold after decompression, and the most
// rows in any one table. With both, a load needs well under 2 GiB.
inline constexpr size_t kMaxProfileBytes = size_t{64} << 20;
inline constexpr size_t kMaxTableRows = size_t{1} << 22;

// Gives a validated profile. One that is cut short is refused.
absl::StatusOr<Profile> LoadProfile(const std::string& path);
absl::StatusOr<Profile> LoadProfile(proto::InputFile file);

// The bytes of its file, which depend on the profile alone. Refuses a profile
// that is over a limit, so that what is written can be loaded.
absl::StatusOr<std::string> SerializeProfile(const Profile& profile);

}  // namespace forthsight::profile

#endif  // FORTHSIGHT_PROFILE_PROFILE_FILE_H_
