#include "profile/testing/naive_model.h"

#include <zlib.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <set>
#include <tuple>
#include <utility>

namespace forthsight::profile {
namespace {

using Key = std::string;
using Keys = std::vector<Key>;
using Place = std::optional<NaiveInstruction>;
// The outcomes of decisions, oldest first.
using Outcomes = std::vector<int>;

constexpr int64_t kOne = 65536;

template <typename T>
std::vector<T> Last(const std::vector<T>& all, size_t count) {
  return {all.end() - static_cast<ptrdiff_t>(count), all.end()};
}

template <typename Next>
struct Row {
  std::map<Next, int64_t> heat;
  int64_t total = 0;

  void Add(const Next& next) {
    ++heat[next];
    ++total;
  }
  // Ties go to the first in the map.
  const Next& Best() const {
    auto best = heat.begin();
    for (auto i = heat.begin(); i != heat.end(); ++i) {
      if (i->second > best->second) best = i;
    }
    return best->first;
  }
  int64_t Probability(const Next& next) const {
    return heat.at(next) * kOne / total;
  }
};

// The fields are in the order that breaks ties.
struct Move {
  enum How { kOnward, kNotTaken, kTaken, kCall, kReturn, kIndirect };

  bool returns = false;
  Key key;
  bool nowhere = false;
  Place instruction;
  bool performed = false;
  How how = kOnward;

  friend auto operator<=>(const Move&, const Move&) = default;
};

// An instruction, and the word that it performed if it is not that itself.
using SiteName = std::pair<NaiveInstruction, std::optional<Key>>;

SiteName NameOfSite(const NaiveEvent& event) {
  return {*event.instruction,
          event.performed ? std::optional(event.key) : std::nullopt};
}

Place After(const Place& place) {
  if (!place) return place;
  return NaiveInstruction{place->definition, place->body_hash,
                          place->position + 1};
}

bool Decides(const NaiveEvent& event) {
  return event.exit == NaiveEvent::kBranch ||
         event.exit == NaiveEvent::kIndirect;
}

Move MoveBetween(const NaiveEvent& from, const NaiveEvent& to) {
  if (from.exit == NaiveEvent::kReturn) {
    return {.returns = true, .how = Move::kReturn};
  }
  Move move = {false, to.key, !to.instruction, to.instruction,
               to.instruction && to.performed};
  if (from.exit == NaiveEvent::kCall) move.how = Move::kCall;
  if (from.exit == NaiveEvent::kIndirect) move.how = Move::kIndirect;
  if (from.exit == NaiveEvent::kBranch) {
    const bool next =
        !to.performed && to.instruction == After(from.instruction);
    move.how = next ? Move::kNotTaken : Move::kTaken;
  }
  return move;
}

void Remember(const Move& move, Outcomes& outcomes) {
  if (move.how == Move::kNotTaken) outcomes.push_back(0);
  if (move.how == Move::kTaken) outcomes.push_back(1);
  if (move.how == Move::kIndirect) {
    const auto* bytes = reinterpret_cast<const Bytef*>(move.key.data());
    outcomes.push_back(
        static_cast<int>(2 + crc32(0, bytes, move.key.size()) % 14));
  }
  outcomes = Last(outcomes, 16);
}

class Model {
 public:
  Model(const std::vector<NaiveLog>& logs, const Knobs& knobs)
      : knobs_(knobs), global_(static_cast<int64_t>(knobs.threshold.raw())) {
    for (const NaiveLog& log : logs) Count(log);
    if (knobs.per_word_thresholds) LearnThresholds(logs);
  }

  bool Saw(const Key& key) const { return thresholds_.contains(key); }

  // `recent` ends with the event's own key.
  Keys Chain(const std::string& predictor, NaiveEvent event, Keys recent,
             Outcomes outcomes) const {
    Keys chain;
    int64_t confidence = kOne;
    int64_t threshold = global_;
    while (static_cast<int>(chain.size()) < knobs_.depth) {
      std::optional<int64_t> p;
      if (predictor == "context") p = StepByContext(recent, event);
      if (predictor == "site") p = StepBySite(event, outcomes);
      if (!p) {
        const auto row = words_.find(event.key);
        if (row == words_.end() || !Enough(row->second)) break;
        if (chain.empty()) threshold = thresholds_.at(event.key);
        event = {.key = row->second.Best()};
        p = row->second.Probability(event.key);
      }
      confidence = confidence * *p / kOne;
      if (!Passes(confidence, threshold)) break;
      chain.push_back(event.key);
      recent.push_back(event.key);
    }
    return chain;
  }

 private:
  using Quarters = std::array<int64_t, 4>;
  using WordRows = std::map<Key, Row<Key>>;

  template <typename Next>
  bool Enough(const Row<Next>& row) const {
    return row.total >= knobs_.min_samples;
  }

  bool Passes(int64_t p, int64_t threshold) const {
    const auto roi = static_cast<int64_t>(knobs_.min_roi.raw());
    return p > threshold && p * knobs_.hit_saving * kOne >=
                                roi * (kOne - p) * knobs_.misprediction_cost;
  }

  void Count(const NaiveLog& log) {
    Keys recent;
    Outcomes outcomes(16);
    for (const NaiveEvent& event : log) thresholds_[event.key] = global_;
    for (size_t i = 1; i < log.size(); ++i) {
      const NaiveEvent& from = log[i - 1];
      const NaiveEvent& to = log[i];
      words_[from.key].Add(to.key);
      for (size_t fold = 0; fold < 4; ++fold) {
        if (4 * i / log.size() != fold) without_[fold][from.key].Add(to.key);
      }
      recent.push_back(from.key);
      for (size_t n = 2; n <= std::min<size_t>(knobs_.context, i); ++n) {
        contexts_[Last(recent, n)].Add(to.key);
      }
      const Move move = MoveBetween(from, to);
      if (!move.returns) Learn(to);
      if (from.instruction) {
        Learn(from);
        if (Decides(from)) decisions_[NameOfSite(from)].Add(move);
        for (int n = 0; n <= (Decides(from) ? knobs_.history : 0); ++n) {
          sites_[{NameOfSite(from), Last(outcomes, n)}].Add(move);
        }
      }
      Remember(move, outcomes);
    }
  }

  void Learn(const NaiveEvent& event) {
    if (event.instruction && !event.performed) {
      instructions_[*event.instruction] = event.key;
    }
  }

  // The words and confidences that `key` would predict if all passed.
  std::vector<std::pair<Key, int64_t>> Reach(const WordRows& rows,
                                             Key key) const {
    std::vector<std::pair<Key, int64_t>> links;
    int64_t confidence = kOne;
    while (static_cast<int>(links.size()) < knobs_.depth &&
           rows.contains(key) && Enough(rows.at(key))) {
      const Row<Key>& row = rows.at(key);
      key = row.Best();
      confidence = confidence * row.Probability(key) / kOne;
      links.emplace_back(key, confidence);
    }
    return links;
  }

  // For each word, what its links of each confidence save on held-out events.
  std::map<Key, std::map<int64_t, Quarters>> HeldOutSavings(
      const std::vector<NaiveLog>& logs) const {
    std::map<Key, std::map<int64_t, Quarters>> savings;
    std::map<std::pair<size_t, Key>, std::vector<std::pair<Key, int64_t>>>
        reach;
    for (const auto& [key, threshold] : thresholds_) {
      for (size_t fold = 0; fold < 4; ++fold) {
        reach[{fold, key}] = Reach(without_[fold], key);
      }
    }
    for (const NaiveLog& log : logs) {
      for (size_t i = 1; i < log.size(); ++i) {
        const size_t fold = 4 * i / log.size();
        bool hit_by_nearer = false;
        for (size_t k = 1; k <= std::min<size_t>(knobs_.depth, i); ++k) {
          const Key& issuer = log[i - k].key;
          const auto& links = reach.at({fold, issuer});
          if (links.size() < k) continue;
          const auto& [key, confidence] = links[k - 1];
          if (key != log[i].key) {
            savings[issuer][confidence][fold] -= knobs_.misprediction_cost;
          } else if (!hit_by_nearer) {
            savings[issuer][confidence][fold] += knobs_.hit_saving;
            hit_by_nearer = Passes(confidence, thresholds_.at(issuer));
          }
        }
      }
    }
    return savings;
  }

  void LearnThresholds(const std::vector<NaiveLog>& logs) {
    std::set<int64_t> candidates = {global_};
    for (int step = 2; step <= 19; ++step) {
      candidates.insert(std::llround(step * 0.05 * kOne));
    }
    for (int round = 0; round < knobs_.depth; ++round) {
      for (const auto& [key, by_confidence] : HeldOutSavings(logs)) {
        std::set<std::tuple<int64_t, int64_t, int64_t>> ranked;
        for (const int64_t threshold : candidates) {
          Quarters nets = {};
          for (const auto& [confidence, saving] : by_confidence) {
            if (!Passes(confidence, threshold)) continue;
            for (int fold = 0; fold < 4; ++fold) nets[fold] += saving[fold];
          }
          std::sort(nets.begin(), nets.end());
          const int64_t net = 2 * nets[0] + nets[1] + nets[2];
          ranked.emplace(-net, std::abs(threshold - global_), threshold);
        }
        thresholds_[key] = std::get<2>(*ranked.begin());
      }
    }
  }

  // These two make `event` the one that they expect next, and give its
  // probability; or give nothing, to leave it to the word's row.

  std::optional<int64_t> StepByContext(const Keys& recent,
                                       NaiveEvent& event) const {
    for (size_t n = std::min<size_t>(recent.size(), 4); n >= 2; --n) {
      const auto row = contexts_.find(Last(recent, n));
      if (row == contexts_.end() || !Enough(row->second)) continue;
      event.key = row->second.Best();
      return row->second.Probability(event.key);
    }
    return std::nullopt;
  }

  std::optional<int64_t> StepBySite(NaiveEvent& event,
                                    Outcomes& outcomes) const {
    if (!event.instruction) return std::nullopt;
    const auto own = sites_.find({NameOfSite(event), {}});
    if (own == sites_.end() || !Enough(own->second)) return std::nullopt;
    const Row<Move>* row = &own->second;
    std::set<int> lengths;
    for (int n = knobs_.history; n > 0; n = 2 * n / 3) lengths.insert(n);
    // Each move's probability is its weight over `samples`.
    std::map<Move, int64_t> weights;
    int64_t samples = 0;
    const auto begin_with = [&](const Row<Move>& first) {
      samples = first.total;
      for (const auto& [move, heat] : first.heat) weights[move] = heat * kOne;
    };
    begin_with(*row);
    for (const int n : lengths) {
      const auto longer = sites_.find({NameOfSite(event), Last(outcomes, n)});
      if (longer == sites_.end() || !Enough(longer->second)) break;
      const Row<Move>& shorter =
          n == 1 ? decisions_.at(NameOfSite(event)) : *row;
      if (shorter.heat.size() == 1) break;
      if (n == 1) begin_with(shorter);
      row = &longer->second;
      for (const auto& [move, heat] : row->heat) {
        weights[move] =
            heat * kOne + knobs_.min_samples * (weights[move] / samples);
      }
      samples = row->total + knobs_.min_samples;
    }
    // Of moves that tie, the one that is hotter at the site as a whole.
    Move move = row->heat.begin()->first;
    for (const auto& [other, heat] : row->heat) {
      if (std::pair(weights[other], own->second.heat.at(other)) >
          std::pair(weights[move], own->second.heat.at(move))) {
        move = other;
      }
    }

    if (move.returns) {
      if (event.calls.empty() || !event.calls.back() ||
          !instructions_.contains(*event.calls.back())) {
        return std::nullopt;
      }
      event.instruction = event.calls.back();
      event.calls.pop_back();
      event.key = instructions_.at(*event.instruction);
    } else {
      if (move.how == Move::kCall) {
        event.calls.push_back(After(event.instruction));
      }
      event.instruction = move.instruction;
      event.key = move.key;
    }
    event.performed = move.performed;
    Remember(move, outcomes);
    return weights[move] / samples;
  }

  Knobs knobs_;
  int64_t global_;
  WordRows words_;
  std::array<WordRows, 4> without_;
  std::map<Key, int64_t> thresholds_;
  std::map<Keys, Row<Key>> contexts_;
  std::map<std::pair<SiteName, Outcomes>, Row<Move>> sites_;
  // Less than the site's row if DOES> has changed a word that it performs.
  std::map<SiteName, Row<Move>> decisions_;
  std::map<NaiveInstruction, Key> instructions_;
};

}  // namespace

NaiveCounters NaiveScore(const std::vector<NaiveLog>& training,
                         const Knobs& knobs, const std::string& predictor,
                         const NaiveLog& run) {
  const Model model(training, knobs);
  NaiveCounters counters;
  // For each event, the nearest word whose link hit it.
  std::map<size_t, Key> credit;
  Keys recent;
  Outcomes outcomes(16);
  for (size_t n = 0; n < run.size(); ++n) {
    const NaiveEvent& event = run[n];
    if (!model.Saw(event.key)) ++counters.unmatched_events;
    if (n + 1 == run.size()) break;
    ++counters.transitions;
    recent.push_back(event.key);
    recent = Last(recent, std::min<size_t>(recent.size(), 4));

    const Keys chain = model.Chain(predictor, event, recent, outcomes);
    for (size_t k = 0; k < chain.size() && n + k + 1 < run.size(); ++k) {
      NaiveCounters::Links& links = counters.words[event.key];
      ++links.attempts[k];
      if (run[n + k + 1].key == chain[k]) {
        ++links.hits[k];
        credit[n + k + 1] = event.key;
      } else {
        links.cost_q48 += knobs.misprediction_cost * kOne;
      }
    }
    if (Decides(event)) {
      ++counters.decisions;
      if (!chain.empty()) ++counters.decision_attempts;
      if (!chain.empty() && chain[0] == run[n + 1].key)
        ++counters.decision_hits;
    }
    Remember(MoveBetween(event, run[n + 1]), outcomes);
  }
  for (const auto& [event, key] : credit) {
    counters.words[key].saved_q48 += knobs.hit_saving * kOne;
  }
  return counters;
}

NaiveCounters AsNaive(const Profile& profile, const Counters& counters) {
  NaiveCounters naive = {counters.transitions, counters.unmatched_events,
                         counters.decisions, counters.on_decisions.attempts,
                         counters.on_decisions.hits};
  for (size_t i = 0; i < counters.words.size(); ++i) {
    const LinkCounters& real = counters.words[i];
    if (real == LinkCounters()) continue;
    NaiveCounters::Links& links = naive.words[profile.words[i].key];
    for (int k = 0; k < kMaxDepth; ++k) {
      links.attempts[k] = real.by_distance[k].attempts;
      links.hits[k] = real.by_distance[k].hits;
    }
    links.saved_q48 = real.Saved(profile.knobs).raw();
    links.cost_q48 = real.Cost(profile.knobs).raw();
  }
  return naive;
}

std::ostream& operator<<(std::ostream& out, const NaiveCounters& counters) {
  out << counters.transitions << " transitions, " << counters.unmatched_events
      << " unmatched, decisions " << counters.decision_hits << "/"
      << counters.decision_attempts << "/" << counters.decisions << "\n";
  for (const auto& [key, links] : counters.words) {
    out << key << ":";
    for (int k = 0; k < kMaxDepth; ++k) {
      out << " " << links.hits[k] << "/" << links.attempts[k];
    }
    out << " +" << links.saved_q48 / kOne << " -" << links.cost_q48 / kOne
        << "\n";
  }
  return out;
}

}  // namespace forthsight::profile
