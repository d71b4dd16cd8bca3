#include "trace/word_writer.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "proto/output_file.h"
#include "trace/limits.h"
#include "trace/trace_writer.h"

namespace forthsight::trace {

struct WordWriter::State {
  TraceWriter writer;
  std::shared_ptr<proto::OutputFile> file;  // Null if there is only a sink.
  absl::flat_hash_map<std::string, WordId> ids;
  Budget budget;
  Definitions unwritten;
  absl::Status status;
};

absl::StatusOr<WordWriter> WordWriter::Create(
    const std::string& path, const std::vector<std::string>& inputs) {
  auto created = proto::OutputFile::Create(path, inputs);
  if (!created.ok()) return created.status();
  auto file = std::make_shared<proto::OutputFile>(*std::move(created));
  WordWriter writer(
      [file](std::string_view frame) { return file->Write(frame); });
  writer.state_->file = file;
  return writer;
}

WordWriter::WordWriter(proto::ContainerWriter::Sink sink)
    : state_(new State{TraceWriter(std::move(sink), {.imported = true})}) {}
WordWriter::WordWriter(WordWriter&&) noexcept = default;
WordWriter& WordWriter::operator=(WordWriter&&) noexcept = default;
WordWriter::~WordWriter() = default;

WordId WordWriter::Define(std::string_view name) {
  State& state = *state_;
  const auto known =
      state.ids.find(absl::string_view(name.data(), name.size()));
  if (known != state.ids.end()) return known->second;

  if (name.empty() || name.find('\n') != std::string_view::npos) {
    state.status.Update(absl::InvalidArgumentError(
        "a word's name is empty or holds a line feed"));
  } else if (!state.budget.Spend(Budget::kWords) ||
             !state.budget.SpendText(name.size())) {
    state.status.Update(absl::ResourceExhaustedError(state.budget.excess()));
  }
  if (!state.status.ok()) return kNone;
  const auto id = static_cast<WordId>(state.ids.size());
  state.ids.emplace(name, id);
  state.unwritten.words.push_back({std::string(name)});
  return id;
}

void WordWriter::Flush() {
  State& state = *state_;
  if (std::any_of(pending_.begin(), pending_.end(),
                  [&](WordId word) { return word >= state.ids.size(); })) {
    state.status.Update(
        absl::InvalidArgumentError("a word's id did not come from Define()"));
  }
  Segment segment;
  segment.events = static_cast<uint32_t>(pending_.size());
  segment.words = std::move(pending_);
  if (state.status.ok()) {
    state.status =
        state.writer.Write(std::exchange(state.unwritten, {}), segment);
  }
  pending_ = std::move(segment.words);
  pending_.clear();
}

absl::Status WordWriter::Finish() {
  Flush();
  State& state = *state_;
  if (state.status.ok()) state.status = state.writer.Finish();
  if (state.status.ok() && state.file) state.status = state.file->Commit();
  return state.status;
}

const absl::Status& WordWriter::status() const { return state_->status; }

uint64_t WordWriter::events() const {
  return state_->writer.events() + pending_.size();
}

size_t WordWriter::words() const { return state_->ids.size(); }

}  // namespace forthsight::trace
