// Writes the trace of another VM, one executed word at a time:
//
//   auto writer = forthsight::trace::WordWriter::Create("run.fstrace");
//   if (!writer.ok()) ...
//   const auto add = writer->Define("ADD");
//   writer->Add(add);     // Or, with a lookup each time, writer->Add("ADD").
//   absl::Status status = writer->Finish();
//
// Memory grows with the number of distinct words only. The file appears, whole,
// at Finish(). One thread at a time may use a writer.

#ifndef FORTHSIGHT_TRACE_WORD_WRITER_H_
#define FORTHSIGHT_TRACE_WORD_WRITER_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "proto/container.h"
#include "trace/program.h"

namespace forthsight::trace {

class WordWriter {
 public:
  // Refuses a path that cannot be written, or that is one of `inputs`.
  static absl::StatusOr<WordWriter> Create(
      const std::string& path, const std::vector<std::string>& inputs = {});
  // Gives the file's bytes to `sink` instead.
  explicit WordWriter(proto::ContainerWriter::Sink sink);

  WordWriter(WordWriter&&) noexcept;
  WordWriter& operator=(WordWriter&&) noexcept;
  ~WordWriter();

  // The same name, byte for byte, gives the same id. A name must not be empty
  // or hold a line feed.
  WordId Define(std::string_view name);

  // Appends one event.
  void Add(WordId word) {
    pending_.push_back(word);
    if (pending_.size() == kSegmentEvents) Flush();
  }
  void Add(std::string_view name) { Add(Define(name)); }

  // Call once, last. Gives the first error that there was.
  absl::Status Finish();
  // The first error so far. Nothing is written after it.
  const absl::Status& status() const;

  uint64_t events() const;
  size_t words() const;

 private:
  struct State;

  static constexpr size_t kSegmentEvents = size_t{1} << 20;

  void Flush();

  std::unique_ptr<State> state_;
  std::vector<WordId> pending_;
};

}  // namespace forthsight::trace

#endif  // FORTHSIGHT_TRACE_WORD_WRITER_H_
