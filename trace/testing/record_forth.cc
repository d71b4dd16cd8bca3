#include "trace/testing/record_forth.h"

#include <cstdlib>
#include <string>
#include <utility>

#include "vm/testing/sandbox.h"

namespace forthsight::trace {

Trace RecordForth(std::string_view source, const RecorderOptions& options,
                  const vm::Options& vm_options) {
  std::string file;
  RecorderOptions to_file = options;
  to_file.flight.rewrite = [&](std::span<const std::string_view> pieces) {
    file.clear();
    for (const std::string_view piece : pieces) file += piece;
    return absl::OkStatus();
  };
  Recorder recorder(to_file);
  vm::Sandbox sandbox(recorder.MakeEngine(), vm_options);
  if (!recorder.Start(sandbox.vm(), proto::AppendTo(file)).ok()) std::abort();
  sandbox.Run(source);
  if (!recorder.Finish().ok()) std::abort();
  return Trace::Open(
             proto::InputFile::FromBytes("test.fstrace", std::move(file)))
      .value();
}

}  // namespace forthsight::trace
