#include "trainer/trace_events.h"

#include <cstdint>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "profile/binding.h"
#include "profile/counters.h"
#include "profile/profile.h"
#include "trace/edge_counts.h"
#include "trace/program.h"
#include "trace/reader.h"
#include "trainer/work.h"

namespace forthsight::trainer {

static_assert(trace::kFolds == profile::kFolds);

absl::StatusOr<trace::Trace> OpenTrace(const std::string& path,
                                       bool allow_incomplete) {
  absl::StatusOr<trace::Trace> trace = trace::Trace::Open(path);
  if (!trace.ok()) return trace;
  const absl::Status complete = trace->CheckComplete(allow_incomplete);
  if (!complete.ok()) return complete;
  return trace;
}

absl::StatusOr<trace::EdgeCounts> CountEdges(const trace::Trace& trace,
                                             const Work& work) {
  const auto on_progress = [&](uint64_t events) {
    work.Report(profile::Share(events, trace.events()));
  };
  return trace::CountEdges(
      trace, {.threads = work.threads, .on_progress = on_progress});
}

profile::Binding Bind(const profile::Profile& profile,
                      const trace::Program& program) {
  profile::Binding binding(profile);
  for (uint32_t word = 0; word < program.words.size(); ++word) {
    binding.BindWord(word, program.words[word].key);
  }
  for (const trace::Code& code : program.codes) {
    binding.BindCode(code.first_site, code.size, program.words[code.word].key,
                     code.body_hash);
  }
  return binding;
}

}  // namespace forthsight::trainer
