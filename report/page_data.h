// The data that the report's script shows, as JSON. Every list is cut to a
// limit, costliest first, so that the page stays small whatever the program.

#ifndef FORTHSIGHT_REPORT_PAGE_DATA_H_
#define FORTHSIGHT_REPORT_PAGE_DATA_H_

#include <string>

#include "profile/profile.h"
#include "report/analysis.h"

namespace forthsight::report {

// A cost is [events, nanoseconds], and a word is its WordId. An empty
// `profile_path` means that the profile was trained for the occasion.
std::string PageData(const Analysis& analysis, const profile::Profile& profile,
                     const std::string& profile_path);

}  // namespace forthsight::report

#endif  // FORTHSIGHT_REPORT_PAGE_DATA_H_
