#include "report/page_data.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "profile/counters.h"
#include "report/text.h"
#include "trainer/evaluate.h"
#include "trainer/explain.h"
#include "trainer/insight.h"

namespace forthsight::report {
namespace {

using Json = nlohmann::ordered_json;

constexpr size_t kMaxWords = 3000;
constexpr size_t kMaxNeverRan = 3000;
constexpr size_t kMaxNeighbours = 40;
constexpr size_t kMaxNodes = 25'000;
constexpr size_t kMatrixWords = 32;
constexpr size_t kMaxSites = 200;
constexpr size_t kMaxHotLines = 100;
constexpr size_t kMaxSourceBytes = size_t{1} << 20;

Json CostJson(const Cost& cost) { return {cost.events, cost.nanoseconds}; }

class PageWriter {
 public:
  PageWriter(const Analysis& analysis, const profile::Profile& profile)
      : analysis_(analysis),
        program_(analysis.program()),
        profile_(profile),
        counters_(trainer::EvaluateEdges(profile, program_, analysis.counts)),
        mentioned_(analysis.words.size()) {}

  Json Write(const std::string& profile_path) {
    const trace::Trace& trace = analysis_.trace;
    const std::vector<WordId> hottest = analysis_.Hottest();
    const std::vector<WordId> never_ran = analysis_.NeverRan();
    const std::vector<WordId> in_matrix = First(kMatrixWords, hottest);
    caveats_ = analysis_.Caveats();
    Json json = {
        {"trace", Printable(trace.path())},
        {"imported", trace.imported()},
        {"unit", analysis_.UnitName()},
        {"total", CostJson(analysis_.total())},
        {"wordsRan", hottest.size()},
        {"wordsNeverRan", never_ran.size()},
        {"definitions", Costliest(analysis_.Definitions(Order::kTotal))},
        {"leaves", Costliest(analysis_.Leaves())},
        {"neverRan", Words(First(kMaxNeverRan, never_ran))},
        {"matrixWords", Words(in_matrix)},
        {"matrix", analysis_.Matrix(in_matrix)},
        {"nodes", Nodes()},
        {"hotLines", HotLines()},
        {"sources", Sources()},
        {"prediction", Prediction(profile_path)}};
    json["words"] = WordPages();
    json["caveats"] = caveats_;
    return json;
  }

 private:
  // Every word that the data refers to must go through here.
  WordId Mention(WordId id) {
    mentioned_[id] = true;
    return id;
  }

  Json Words(const std::vector<WordId>& ids) {
    for (const WordId id : ids) Mention(id);
    return ids;
  }

  // Only these words get their lists of neighbours.
  Json Costliest(const std::vector<WordId>& ids) {
    if (ids.size() > kMaxWords) {
      caveats_.push_back(absl::StrCat(
          "A list of ", Grouped(ids.size()), " words is cut to the costliest ",
          Grouped(kMaxWords), ". `forthsight show` has them all."));
    }
    const std::vector<WordId> kept = First(kMaxWords, ids);
    listed_.insert(listed_.end(), kept.begin(), kept.end());
    return Words(kept);
  }

  // Each row is [word, count] or [word, count, cost].
  Json Neighbours(const std::vector<Neighbour>& list) {
    Json rows = Json::array();
    uint64_t sum = 0;
    for (const Neighbour& neighbour : list) {
      sum += neighbour.count;
      if (rows.size() == kMaxNeighbours) continue;
      rows.push_back({Mention(neighbour.word), neighbour.count});
      if (!neighbour.cost.empty()) {
        rows.back().push_back(CostJson(neighbour.cost));
      }
    }
    return {{"rows", rows}, {"size", list.size()}, {"sum", sum}};
  }

  void PutNeighbours(const WordSummary& word, Json& json) {
    const auto put = [&](const char* key, const std::vector<Neighbour>& list) {
      if (!list.empty()) json[key] = Neighbours(list);
    };
    put("callers", word.callers);
    put("callees", word.callees);
    put("predecessors", word.predecessors);
    put("successors", word.successors);
    put("targets", word.targets);
    if (!word.in_tree()) put("users", word.users);
  }

  void PutForecast(const WordSummary& word, Json& json) const {
    const profile::WordId id = profile_.FindWord(word.definition.key);
    if (id == profile::kNoWord) return;
    const profile::Word& learned = profile_.word(id);
    const profile::Tally& tally = counters_.words[Index(id)].by_distance[0];
    Json chain = Json::array();
    for (int k = 0; k < learned.chain.length; ++k) {
      chain.push_back(Printable(profile_.word(learned.chain.words[k]).key));
    }
    json["forecast"] = {{"threshold", learned.threshold.ToDouble()},
                        {"chain", chain},
                        {"hits", tally.hits},
                        {"misses", tally.misses()},
                        {"why", Printable(absl::StrJoin(
                                    trainer::ExplainWord(profile_, id), " "))}};
  }

  // By WordId; 0 for a word that nothing refers to.
  Json WordPages() {
    std::vector<Json> pages(analysis_.words.size());
    for (const WordId id : listed_) {
      PutNeighbours(analysis_.words[id], pages[id]);
      PutForecast(analysis_.words[id], pages[id]);
    }
    for (const trace::Code& code : program_.codes) {
      uint32_t last = 0;
      for (uint32_t i = 0; i < code.size; ++i) {
        last = std::max(last, program_.sites[code.first_site + i].line);
      }
      pages[code.word]["lastLine"] = last;
    }
    for (WordId id = 0; id < pages.size(); ++id) {
      const WordSummary& word = analysis_.words[id];
      Json& page = pages[id];
      if (!mentioned_[id]) {
        page = 0;
        continue;
      }
      page["name"] = word.name;
      page["builtIn"] = word.definition.built_in;
      page["source"] = word.definition.source;
      page["line"] = word.definition.line;
      page["own"] = CostJson(word.own);
      if (!word.in_tree()) continue;
      page["self"] = CostJson(word.self);
      page["total"] = CostJson(word.total);
    }
    return pages;
  }

  // Each is [parent, word, calls, self, total], and comes after its parent.
  Json Nodes() {
    const std::vector<Node>& nodes = analysis_.tree.nodes;
    const Cost& whole = analysis_.total();
    const auto weight = [&](NodeId id) {
      return std::max(
          profile::Share(nodes[id].total.events, whole.events),
          profile::Share(nodes[id].total.nanoseconds, whole.nanoseconds));
    };
    // A parent weighs at least as much as its child, and so stays before it.
    std::vector<NodeId> ids(nodes.size());
    std::iota(ids.begin(), ids.end(), 0);
    std::stable_sort(ids.begin(), ids.end(),
                     [&](NodeId a, NodeId b) { return weight(a) > weight(b); });
    std::vector<size_t> renumbered(nodes.size());
    Json list = Json::array();
    for (const NodeId id : First(kMaxNodes, ids)) {
      const Node& node = nodes[id];
      renumbered[id] = list.size();
      list.push_back(
          {node.parent == kNone ? Json() : Json(renumbered[node.parent]),
           Mention(node.word), node.calls, CostJson(node.self),
           CostJson(node.total)});
    }
    return {{"rows", list}, {"size", nodes.size()}};
  }

  Json LineJson(Line line, WordId word) {
    return {{"source", line.source},
            {"line", line.number},
            {"word", Mention(word)},
            {"text", PrintableLine(analysis_.TextOf(line))}};
  }

  Json HotLines() {
    Json list = Json::array();
    for (const Line line : analysis_.HottestLines(kMaxHotLines)) {
      const LineSummary& summary = analysis_.lines.at(line);
      list.push_back(LineJson(line, summary.word));
      list.back()["cost"] = CostJson(summary.cost);
    }
    return list;
  }

  // By SourceId. A line is [number, text] or [number, text, cost, word]. Once
  // the room for text is used up, colder files keep only their hottest lines.
  Json Sources() {
    std::vector<Cost> costs(program_.sources.size());
    for (const auto& [line, summary] : analysis_.lines) {
      costs[line.source] += summary.cost;
    }
    std::vector<trace::SourceId> ids(costs.size());
    std::iota(ids.begin(), ids.end(), 0);
    std::stable_sort(ids.begin(), ids.end(), [&](uint32_t a, uint32_t b) {
      return costs[a].In(analysis_.unit) > costs[b].In(analysis_.unit);
    });
    std::vector<Line> hot = analysis_.HottestLines(kMaxWords);
    std::sort(hot.begin(), hot.end());

    std::vector<Json> sources(ids.size());
    size_t room = kMaxSourceBytes;
    for (const trace::SourceId id : ids) {
      constexpr size_t kBytesAroundLine = 12;
      Json lines = Json::array();
      for (const auto& [number, text] : program_.sources[id].lines) {
        const Line line = {id, number};
        const size_t bytes = text.size() + kBytesAroundLine;
        if (bytes > room && !std::binary_search(hot.begin(), hot.end(), line)) {
          continue;
        }
        room -= std::min(room, bytes);
        lines.push_back({number, PrintableLine(text)});
        const auto summary = analysis_.lines.find(line);
        if (summary == analysis_.lines.end()) continue;
        lines.back().push_back(CostJson(summary->second.cost));
        lines.back().push_back(Mention(summary->second.word));
      }
      sources[id] = {{"path", Printable(program_.sources[id].path)},
                     {"cost", CostJson(costs[id])},
                     {"size", program_.sources[id].lines.size()},
                     {"lines", lines}};
    }
    return sources;
  }

  Json Prediction(const std::string& profile_path) {
    Json curve = Json::array();
    for (const trainer::CurvePoint& point :
         trainer::AccuracyCurve(profile_, program_, analysis_.counts)) {
      curve.push_back({{"threshold", point.threshold.ToDouble()},
                       {"accuracy", point.tally.accuracy()},
                       {"coverage", point.coverage}});
    }
    Json sites = Json::array();
    for (const trainer::MispredictedSite& site :
         First(kMaxSites, trainer::MispredictedSites(profile_, program_,
                                                     analysis_.counts))) {
      const trace::SiteId at = site.position.site;
      Json json = LineJson(analysis_.LineOf(at),
                           program_.codes[program_.sites[at].code].word);
      json["decision"] = Mention(program_.WordAt(site.position));
      json["decisions"] = site.decisions;
      json["hits"] = site.tally.hits;
      json["misses"] = site.tally.misses();
      json["predicted"] = Printable(site.predicted);
      sites.push_back(json);
    }
    const profile::Tally tally = counters_.Total().by_distance[0];
    return {{"profile", Printable(profile_path)},
            {"sameRun", profile_.events() == analysis_.trace.events()},
            {"transitions", counters_.transitions},
            {"attempts", tally.attempts},
            {"hits", tally.hits},
            {"matched", counters_.matched()},
            {"curve", curve},
            {"sites", sites}};
  }

  const Analysis& analysis_;
  const trace::Program& program_;
  const profile::Profile& profile_;
  const profile::Counters counters_;
  std::vector<bool> mentioned_;
  std::vector<WordId> listed_;
  std::vector<std::string> caveats_;
};

}  // namespace

std::string PageData(const Analysis& analysis, const profile::Profile& profile,
                     const std::string& profile_path) {
  return PageWriter(analysis, profile).Write(profile_path).dump();
}

}  // namespace forthsight::report
