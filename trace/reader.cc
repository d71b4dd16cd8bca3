#include "trace/reader.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format_lite.h>

#include <algorithm>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "proto/container.h"
#include "proto/trace.pb.h"
#include "trace/limits.h"
#include "trace/program_builder.h"

namespace forthsight::trace {
namespace {

using Numbers = google::protobuf::RepeatedField<uint32_t>;

// Tells by the tag, so that other records need not be parsed a second time.
bool IsSegment(std::string_view record) {
  return record[0] == (pb::TraceRecord::kSegmentFieldNumber << 3 | 2);
}

bool Parse(std::string_view bytes, pb::TraceRecord& record) {
  return record.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())) &&
         record.has_segment() == IsSegment(bytes);
}

// Parses a segment's `events` and `lookups` alone, which is all that the first
// pass needs. The targets would take as long to parse as to walk.
bool ParseSizes(std::string_view bytes, pb::TraceRecord& record) {
  using google::protobuf::internal::WireFormatLite;
  google::protobuf::io::CodedInputStream input(
      reinterpret_cast<const uint8_t*>(bytes.data()),
      static_cast<int>(bytes.size()));
  uint32_t length = 0;
  input.ReadTag();
  if (!input.ReadVarint32(&length) ||
      input.CurrentPosition() + size_t{length} != bytes.size()) {
    return false;
  }
  std::string kept;
  for (int start = input.CurrentPosition();
       const uint32_t tag = input.ReadTag(); start = input.CurrentPosition()) {
    if (!WireFormatLite::SkipField(&input, tag)) return false;
    const int field = WireFormatLite::GetTagFieldNumber(tag);
    if (field == pb::TraceSegment::kEventsFieldNumber ||
        field == pb::TraceSegment::kLookupsFieldNumber) {
      kept += bytes.substr(start, input.CurrentPosition() - start);
    }
  }
  return record.mutable_segment()->ParseFromString(kept);
}

bool CopyBelow(const Numbers& from, size_t limit, std::vector<uint32_t>& to) {
  to.assign(from.begin(), from.end());
  uint32_t largest = 0;
  for (const uint32_t number : to) largest = std::max(largest, number);
  return to.empty() || largest < limit;
}

bool ReadPosition(const pb::TracePosition& from, const Program& program,
                  Position& to) {
  to = {from.site(), from.has_target() ? from.target() : kNone};
  const bool site_is_good =
      to.site == kStartSite ||
      (to.site < program.sites.size() && program.sites[to.site].run != 0);
  return site_is_good &&
         (!from.has_target() || to.target < program.targets.size());
}

bool ReadState(const pb::TraceState& from, const Program& program, State& to) {
  if (!ReadPosition(from.position(), program, to.position) ||
      !CopyBelow(from.calls(), program.sites.size(), to.calls)) {
    return false;
  }
  uint32_t least_depth = 0;
  for (const pb::TraceStart& start : from.starts()) {
    OpenStart& open = to.starts.emplace_back();
    open.call_depth = start.call_depth();
    if (!ReadPosition(start.position(), program, open.position) ||
        open.call_depth < least_depth || open.call_depth > to.calls.size()) {
      return false;
    }
    least_depth = open.call_depth;
  }
  return true;
}

bool ReadMarks(const pb::TraceSegment& from, const Program& program,
               std::vector<Mark>& to) {
  static_assert(static_cast<int>(Mark::Kind::kSample) == pb::Escape_MAX);
  if (from.escape_gaps_size() != from.escapes_size()) return false;
  to.clear();
  int taken = 0;
  // A missing argument fails the last check.
  const auto take = [&]() -> uint64_t {
    const int index = taken++;
    return index < from.escape_arguments_size() ? from.escape_arguments(index)
                                                : 0;
  };
  uint64_t count = 0;
  for (int i = 0; i < from.escapes_size(); ++i) {
    if (from.escape_gaps(i) > from.events() - count ||
        !pb::Escape_IsValid(from.escapes(i))) {
      return false;
    }
    count += from.escape_gaps(i);
    Mark mark = {static_cast<uint32_t>(count),
                 static_cast<Mark::Kind>(from.escapes(i))};
    if (mark.HasOperand()) {
      const uint64_t operand = take();
      const size_t limit = mark.kind == Mark::Kind::kStart
                               ? program.targets.size()
                               : program.sites.size();
      if (operand >= limit || count == from.events()) return false;
      mark.operand = static_cast<uint32_t>(operand);
    }
    if (mark.HasAmount()) mark.amount = take();
    if (mark.kind == Mark::Kind::kSample &&
        mark.amount > kMaxSampleNanoseconds) {
      return false;
    }
    to.push_back(mark);
  }
  return taken == from.escape_arguments_size();
}

bool ReadSegment(const pb::TraceSegment& from, const Trace& trace,
                 Segment& to) {
  const Program& program = trace.program();
  if (from.events() > kMaxSegmentEvents ||
      from.branch_count() > kMaxSegmentEvents ||
      from.branches().size() != (from.branch_count() + 7) / 8) {
    return false;
  }
  to.events = static_cast<uint32_t>(from.events());
  to.branch_count = static_cast<uint32_t>(from.branch_count());
  to.truncated = from.truncated();
  to.branches = from.branches();
  to.branches.append(sizeof(uint64_t), '\0');
  to.state.reset();
  if (from.has_state() && !trace.imported() &&
      !ReadState(from.state(), program, to.state.emplace())) {
    return false;
  }
  return CopyBelow(from.targets(), program.targets.size(), to.targets) &&
         CopyBelow(from.lookups(), program.names.size(), to.lookups) &&
         CopyBelow(from.words(), program.words.size(), to.words) &&
         to.words.size() == (trace.imported() ? to.events : 0) &&
         ReadMarks(from, program, to.marks);
}

}  // namespace

absl::StatusOr<Trace> Trace::Open(const std::string& path) {
  absl::StatusOr<proto::InputFile> file = proto::InputFile::Open(path);
  if (!file.ok()) return file.status();
  return Open(*std::move(file));
}

absl::StatusOr<Trace> Trace::Open(proto::InputFile file) {
  Trace trace(std::move(file));
  if (absl::Status status = trace.Scan(); !status.ok()) return status;
  return trace;
}

absl::Status Trace::Scan() {
  auto reader = proto::ContainerReader::Open(file_, proto::FileKind::kTrace);
  if (!reader.ok()) return reader.status();
  ProgramBuilder builder(program_);
  pb::TraceRecord record;
  uint64_t last_segment_frame = UINT64_MAX;
  std::string_view bytes;
  for (bool first = true; reader->NextBytes(bytes); first = false) {
    if (!(IsSegment(bytes) ? ParseSizes : Parse)(bytes, record) ||
        record.has_header() || (record.has_mode() && !first)) {
      return reader->Damaged("a record is malformed or out of place");
    }
    if (record.has_segment()) {
      const pb::TraceSegment& segment = record.segment();
      if (segment.events() > kMaxSegmentEvents) {
        return reader->Damaged(
            absl::StrCat("a segment claims ", segment.events(),
                         " events, over the limit of ", kMaxSegmentEvents));
      }
      if (last_segment_frame == reader->frame_offset()) {
        return reader->Damaged("it holds more than one segment");
      }
      last_segment_frame = reader->frame_offset();
      events_ += segment.events();
      lookups_ += segment.lookups_size();
    }
    imported_ |= record.mode().imported();
    timed_ |= record.mode().timed();
    limited_ |= record.has_limited();
    if (!builder.Add(record)) return reader->Damaged(builder.problem());
  }
  if (!reader->status().ok()) return reader->status();
  if (!builder.Finish()) {
    return absl::DataLossError(
        absl::StrCat(path(), " is corrupt: ", builder.problem()));
  }
  complete_ = reader->complete();
  good_bytes_ = reader->good_bytes();
  return absl::OkStatus();
}

std::string Trace::DescribeIncomplete() const {
  return absl::StrCat(
      path(),
      " is incomplete (it was cut short, or is still being written): ", events_,
      " events in the first ", good_bytes_, " of its ", file_bytes(),
      " bytes are good");
}

absl::Status Trace::CheckComplete(bool allow_incomplete) const {
  if (complete_ || allow_incomplete) return absl::OkStatus();
  return absl::FailedPreconditionError(DescribeIncomplete() +
                                       "; --allow-incomplete uses that part");
}

absl::Status Trace::Damaged(const Segment& segment, const char* problem) const {
  return proto::DamagedAt(
      path(), segment.offset,
      absl::StrCat("a segment does not fit the code: ", problem));
}

struct SegmentReader::Stream {
  proto::ContainerReader reader;
  pb::TraceRecord record;
};

SegmentReader::SegmentReader(const Trace& trace) : trace_(trace) {
  auto reader =
      proto::ContainerReader::Open(trace.file_, proto::FileKind::kTrace);
  status_ = reader.status();
  if (reader.ok()) stream_.reset(new Stream{*std::move(reader)});
}

SegmentReader::~SegmentReader() = default;

bool SegmentReader::Next(Segment& segment) {
  if (!status_.ok()) return false;
  proto::ContainerReader& reader = stream_->reader;
  std::string_view bytes;
  while (reader.NextBytes(bytes)) {
    if (!IsSegment(bytes)) continue;
    if (!Parse(bytes, stream_->record) ||
        !ReadSegment(stream_->record.segment(), trace_, segment) ||
        segment.events > trace_.events() - events_) {
      status_ = reader.Damaged("a segment is malformed");
      return false;
    }
    segment.offset = reader.frame_offset();
    segment.first_event = events_;
    events_ += segment.events;
    return true;
  }
  status_ = reader.status();
  return false;
}

}  // namespace forthsight::trace
