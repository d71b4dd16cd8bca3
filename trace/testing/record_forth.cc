#include "trace/testing/record_forth.h"

#include <cstdlib>
#include <string>
#include <utility>

#include "vm/testing/sandbox.h"

namespace forthsight::trace {

Trace RecordForth(std::string_view source, const RecorderOptions& options,
                  const vm::Options& vm_options) {
  std::string file;
  Recorder recorder(options);
  vm::Sandbox sandbox(recorder.MakeEngine(), vm_options);
  if (!recorder.Start(sandbox.vm(), proto::AppendTo(file)).ok()) std::abort();
  sandbox.Run(source);
  if (!recorder.Finish().ok()) std::abort();
  return Trace::Open(
             proto::InputFile::FromBytes("test.fstrace", std::move(file)))
      .value();
}

}  // namespace forthsight::trace
