// The report: one HTML file with its style, script and data inside.

#ifndef FORTHSIGHT_REPORT_HTML_H_
#define FORTHSIGHT_REPORT_HTML_H_

#include <string>

#include "profile/profile.h"
#include "report/analysis.h"

namespace forthsight::report {

// Scores `profile` on the trace; `profile_path` is what to call it. If it is
// null, one is trained on the trace itself, and the page says so.
std::string HtmlReport(const Analysis& analysis,
                       const profile::Profile* profile = nullptr,
                       const std::string& profile_path = "");

}  // namespace forthsight::report

#endif  // FORTHSIGHT_REPORT_HTML_H_
