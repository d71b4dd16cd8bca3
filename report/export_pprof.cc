#include <zlib.h>

#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "report/export.h"
#include "report/pprof.pb.h"
#include "report/text.h"

namespace forthsight::report {
namespace {

constexpr uint64_t kMapping = 1;

class ProfileBuilder {
 public:
  explicit ProfileBuilder(const Analysis& analysis) : analysis_(analysis) {
    String("");
    AddMeasure("events", "count");
    if (analysis.trace.timed()) AddMeasure("time", "nanoseconds");
    profile_.set_default_measure(String(analysis.UnitName()));
    pprof::Mapping& mapping = *profile_.add_mappings();
    mapping.set_id(kMapping);
    mapping.set_file(String(analysis.trace.path()));
    mapping.set_has_functions(true);
    mapping.set_has_files(true);
    mapping.set_has_lines(true);
    for (const std::string& caveat : analysis.Caveats()) {
      profile_.add_comments(String(caveat));
    }
    for (NodeId id = 0; id < analysis.tree.nodes.size(); ++id) AddSample(id);
  }

  const pprof::Profile& profile() const { return profile_; }

 private:
  int64_t String(const std::string& bytes) {
    const auto [entry, is_new] = strings_.try_emplace(bytes, strings_.size());
    if (is_new) profile_.add_strings(Printable(bytes));
    return entry->second;
  }

  void AddMeasure(const char* name, const char* unit) {
    pprof::Measure& measure = *profile_.add_measures();
    measure.set_name(String(name));
    measure.set_unit(String(unit));
  }

  void AddSample(NodeId id) {
    const Cost& self = analysis_.tree.nodes[id].self;
    if (self.empty()) return;
    pprof::Sample& sample = *profile_.add_samples();
    for (; id != kNone; id = analysis_.tree.nodes[id].parent) {
      sample.add_locations(Location(analysis_.tree.nodes[id].word));
    }
    sample.add_values(static_cast<int64_t>(self.events));
    if (analysis_.trace.timed()) {
      sample.add_values(static_cast<int64_t>(self.nanoseconds));
    }
  }

  // A word has one function and one location, with the same id.
  uint64_t Location(WordId word) {
    const auto [entry, is_new] = ids_.try_emplace(word, ids_.size() + 1);
    const uint64_t id = entry->second;
    if (!is_new) return id;
    const trace::Word& definition = analysis_.words[word].definition;
    pprof::Function& function = *profile_.add_functions();
    function.set_id(id);
    function.set_name(String(definition.key));
    function.set_file(
        String(analysis_.program().sources[definition.source].path));
    function.set_first_line(definition.line);
    pprof::Location& location = *profile_.add_locations();
    location.set_id(id);
    location.set_mapping(kMapping);
    pprof::Line& line = *location.add_lines();
    line.set_function(id);
    line.set_line(definition.line);
    return id;
  }

  const Analysis& analysis_;
  pprof::Profile profile_;
  absl::flat_hash_map<std::string, int64_t> strings_;
  absl::flat_hash_map<WordId, uint64_t> ids_;
};

absl::StatusOr<std::string> Gzip(std::string plain) {
  constexpr int kWithGzipHeader = 16;
  constexpr int kMemoryLevel = 8;
  z_stream stream = {};
  deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED,
               MAX_WBITS + kWithGzipHeader, kMemoryLevel, Z_DEFAULT_STRATEGY);
  std::string packed(deflateBound(&stream, plain.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(plain.data());
  stream.avail_in = plain.size();
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  const int result = deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  if (result != Z_STREAM_END) return absl::InternalError(zError(result));
  return packed;
}

}  // namespace

absl::StatusOr<std::string> ExportPprof(const Analysis& analysis) {
  std::string plain;
  if (!ProfileBuilder(analysis).profile().SerializeToString(&plain)) {
    return absl::ResourceExhaustedError("the profile is too large for pprof");
  }
  return Gzip(std::move(plain));
}

}  // namespace forthsight::report
