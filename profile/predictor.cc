#include "profile/predictor.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/types/span.h"
#include "profile/binding.h"
#include "profile/event.h"
#include "profile/history.h"
#include "profile/knobs.h"
#include "profile/profile.h"
#include "profile/q48.h"
#include "profile/rule.h"

namespace forthsight::profile {
namespace {

// What a word, context or site with enough samples expects next.
struct Guess {
  WordId word = kNoWord;
  Q48 probability;
  Q48 threshold;
  bool from_word = false;
};

class WordPredictor final : public Predictor {
 public:
  explicit WordPredictor(const Binding& binding) : binding_(binding) {}

  const Chain& Predict(const Event& event,
                       absl::Span<const uint32_t> /*calls*/) override {
    const WordId word = binding_.word(event.word);
    return word == kNoWord ? empty_ : binding_.profile().word(word).chain;
  }

  Forecast Foresee(const Event& event,
                   absl::Span<const uint32_t> /*calls*/) override {
    Forecast forecast = {binding_.word(event.word)};
    if (forecast.threshold_of == kNoWord) return forecast;
    const std::vector<Link> links =
        CandidateLinks(binding_.profile(), forecast.threshold_of);
    std::copy(links.begin(), links.end(), forecast.links.begin());
    return forecast;
  }

 private:
  const Binding& binding_;
  const Chain empty_;
};

// What `context` and `site` share: both build their chains as they go, and
// both fall back to the per-word table.
class ChainingPredictor : public Predictor {
 protected:
  explicit ChainingPredictor(const Binding& binding)
      : binding_(binding), knobs_(binding.profile().knobs) {
    for (const Word& word : binding.profile().words) {
      Guess& guess = word_guesses_.emplace_back();
      if (!HasEnoughSamples(knobs_, word.total)) continue;
      const Successor& best = word.successors.front();
      guess = {best.word, word.Probability(best), word.threshold, true};
    }
  }

  const Binding& binding() const { return binding_; }
  const Knobs& knobs() const { return knobs_; }

  Guess GuessFromWord(WordId word) const {
    return word == kNoWord ? Guess() : word_guesses_[Index(word)];
  }

  // Each call of `next` guesses one event further, as if its earlier guesses
  // had come true. The first guess sets the threshold for the whole chain.
  template <typename Next>
  const Chain& BuildChain(Next next) {
    chain_ = {};
    Q48 confidence = Q48::One();
    Q48 threshold;
    while (chain_.length < knobs_.depth) {
      const Guess guess = next();
      if (guess.word == kNoWord) break;
      if (chain_.length == 0) threshold = guess.threshold;
      confidence = confidence * guess.probability;
      if (!IsConfident(knobs_, confidence, threshold)) break;
      chain_.Append(guess.word);
    }
    return chain_;
  }

  // The same for an event of `word`, without the rule.
  template <typename Next>
  Forecast BuildForecast(WordId word, Next next) const {
    Forecast forecast;
    Q48 confidence = Q48::One();
    for (int k = 0; k < knobs_.depth; ++k) {
      const Guess guess = next();
      if (guess.word == kNoWord) break;
      if (k == 0 && guess.from_word) forecast.threshold_of = word;
      confidence = confidence * guess.probability;
      forecast.links[k] = {guess.word, confidence};
    }
    return forecast;
  }

 private:
  const Binding& binding_;
  const Knobs knobs_;
  std::vector<Guess> word_guesses_;
  Chain chain_;
};

class ContextPredictor final : public ChainingPredictor {
 public:
  explicit ContextPredictor(const Binding& binding)
      : ChainingPredictor(binding) {
    recent_.fill(kNoWord);
    for (const ContextRow& row : binding.profile().context_rows) {
      rows_[row.words] = {row.successor, row.probability, knobs().threshold};
    }
  }

  const Chain& Predict(const Event& event,
                       absl::Span<const uint32_t> /*calls*/) override {
    recent_ = With(recent_, binding().word(event.word));
    hash_ = hash_ << kHashBitsPerWord ^ event.word;
    Memo& memo = memos_[hash_ * kGoldenRatio >> (64 - kMemoBits)];
    if (memo.words != recent_) {
      ContextWords words = memo.words = recent_;
      memo.chain = BuildChain([&] { return Advance(words); });
    }
    return memo.chain;
  }

  Forecast Foresee(const Event& event,
                   absl::Span<const uint32_t> /*calls*/) override {
    ContextWords words = recent_ = With(recent_, binding().word(event.word));
    return BuildForecast(recent_[0], [&] { return Advance(words); });
  }

 private:
  // The chain that some recent words gave. It starts as that of none.
  struct Memo {
    ContextWords words = {kNoWord, kNoWord, kNoWord, kNoWord};
    Chain chain;
  };

  static constexpr int kMemoBits = 14;
  static constexpr int kHashBitsPerWord = 64 / kMaxContext;
  static constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;

  static ContextWords With(const ContextWords& words, WordId newest) {
    return {newest, words[0], words[1], words[2]};
  }

  Guess GuessFromContext(ContextWords words) const {
    // No context reaches back past a word that training never saw.
    const auto end = words.begin() + knobs().context;
    size_t length = std::find(words.begin(), end, kNoWord) - words.begin();
    for (; length >= 2; --length) {
      std::fill(words.begin() + length, words.end(), kNoWord);
      const auto row = rows_.find(words);
      if (row != rows_.end()) return row->second;
    }
    return GuessFromWord(words[0]);
  }

  Guess Advance(ContextWords& words) const {
    const Guess guess = GuessFromContext(words);
    words = With(words, guess.word);
    return guess;
  }

  absl::flat_hash_map<ContextWords, Guess> rows_;
  ContextWords recent_;
  uint64_t hash_ = 0;
  std::vector<Memo> memos_ = std::vector<Memo>(size_t{1} << kMemoBits);
};

class SitePredictor final : public ChainingPredictor {
 public:
  explicit SitePredictor(const Binding& binding)
      : ChainingPredictor(binding), profile_(binding.profile()) {
    for (const Word& word : profile_.words) {
      target_outcomes_.push_back(OutcomeOfTarget(word.key));
    }
    rows_.reserve(profile_.sites.size());
    for (const Site& site : profile_.sites) {
      SiteRow& row = rows_.emplace_back();
      row.word = site.word;
      row.after = profile_.FindInstruction(
          profile_.definitions[site.definition], site.position + 1);
      const uint64_t total = site.total();
      if (!HasEnoughSamples(knobs(), total)) continue;
      const SiteSuccessor& best = site.successors.front();
      row.choice = {&best, Q48::Ratio(best.heat, total)};
    }
    for (const HistoryRow& row : profile_.history_rows) {
      rows_[Index(row.site)].has_history = true;
      history_rows_[KeyOf(row.site, row.length, row.history)] = {
          &profile_.site(row.site).successors[row.successor], row.probability};
    }
  }

  const Chain& Predict(const Event& event,
                       absl::Span<const uint32_t> calls) override {
    Remember(event);
    const WordId word = binding().word(event.word);
    const SiteId site = binding().SiteOf(event);
    SiteRow* row = site == kNoSite ? nullptr : &rows_[Index(site)];
    const bool is_own_row = row != nullptr && row->word == word;
    if (is_own_row && row->fixed_chain) return *row->fixed_chain;

    Path path = {word, site, history_, calls};
    const Chain& chain = BuildChain([&] { return Advance(path); });
    if (is_own_row && !path.saw_state) row->fixed_chain = chain;
    return chain;
  }

  Forecast Foresee(const Event& event,
                   absl::Span<const uint32_t> calls) override {
    Remember(event);
    const WordId word = binding().word(event.word);
    Path path = {word, binding().SiteOf(event), history_, calls};
    return BuildForecast(word, [&] { return Advance(path); });
  }

 private:
  struct Choice {
    // Null if there are too few samples.
    const SiteSuccessor* successor = nullptr;
    Q48 probability;
  };
  struct SiteRow {
    Choice choice;
    WordId word = kNoWord;
    // Where a call made here returns to.
    SiteId after = kNoSite;
    bool has_history = false;
    // Its chain, once that is known to depend on neither history nor stack.
    std::optional<Chain> fixed_chain;
  };
  // Where the run will be if the guesses so far come true.
  struct Path {
    WordId word;
    SiteId site;
    uint64_t history;
    // The call stack: what is left of the real one, then the guessed calls.
    absl::Span<const uint32_t> calls;
    std::array<SiteId, kMaxDepth> guessed_calls;
    int guessed_depth = 0;
    // Whether a guess has depended on the history or the real call stack.
    bool saw_state = false;
  };
  using HistoryKey = std::pair<uint64_t, uint64_t>;

  static HistoryKey KeyOf(SiteId site, int length, uint64_t history) {
    return {uint64_t{Index(site)} << 32 | static_cast<uint32_t>(length),
            LastDecisions(history, length)};
  }

  void Remember(const Event& event) {
    if (last_.decision != Decision::kNone) {
      history_ = AfterTransition(history_, last_, event,
                                 binding().target_outcome(event.word));
    }
    last_.site = event.site;
    last_.decision = event.decision;
  }

  Choice Choose(Path& path) const {
    if (path.site == kNoSite) return {};
    const SiteRow& row = rows_[Index(path.site)];
    if (row.has_history) {
      path.saw_state = true;
      for (int n = knobs().history; n > 0; n = ShorterHistory(n)) {
        const auto found =
            history_rows_.find(KeyOf(path.site, n, path.history));
        if (found != history_rows_.end()) return found->second;
      }
    }
    return row.choice;
  }

  SiteId Pop(Path& path) const {
    if (path.guessed_depth > 0) return path.guessed_calls[--path.guessed_depth];
    path.saw_state = true;
    if (path.calls.empty()) return kNoSite;
    const SiteId top = binding().instruction(path.calls.back());
    path.calls.remove_suffix(1);
    return top;
  }

  // Moves the path on by `next`. Fails on a return to a site that is unknown.
  bool Follow(const SiteSuccessor& next, Path& path) const {
    switch (next.step) {
      case Step::kReturn:
        path.site = Pop(path);
        if (path.site == kNoSite) return false;
        path.word = rows_[Index(path.site)].word;
        return true;
      case Step::kCall:
        path.guessed_calls[path.guessed_depth++] =
            rows_[Index(path.site)].after;
        break;
      case Step::kNotTaken:
      case Step::kTaken:
        path.history =
            WithOutcome(path.history, next.step == Step::kTaken ? 1 : 0);
        break;
      case Step::kIndirect:
        path.history =
            WithOutcome(path.history, target_outcomes_[Index(next.word)]);
        break;
      case Step::kOnward:
        break;
    }
    path.word = next.word;
    path.site = next.site;
    return true;
  }

  Guess Advance(Path& path) const {
    const Choice choice = Choose(path);
    if (choice.successor != nullptr && Follow(*choice.successor, path)) {
      return {path.word, choice.probability, knobs().threshold};
    }
    const Guess guess = GuessFromWord(path.word);
    path.word = guess.word;
    path.site = kNoSite;
    return guess;
  }

  const Profile& profile_;
  std::vector<uint8_t> target_outcomes_;
  std::vector<SiteRow> rows_;
  absl::flat_hash_map<HistoryKey, Choice> history_rows_;
  Event last_;
  uint64_t history_ = 0;
};

}  // namespace

const char* PredictorName(PredictorKind kind) {
  constexpr const char* kNames[] = {"word", "context", "site"};
  return kNames[static_cast<int>(kind)];
}

std::optional<PredictorKind> PredictorNamed(std::string_view name) {
  for (const PredictorKind kind : kPredictorKinds) {
    if (name == PredictorName(kind)) return kind;
  }
  return std::nullopt;
}

std::optional<std::string> MissingTable(const Profile& profile,
                                        PredictorKind kind) {
  if (kind == PredictorKind::kContext && profile.knobs.context == 0) {
    return "the profile has no context table, so `context` predicts as `word` "
           "does; train with --context 4";
  }
  if (kind == PredictorKind::kSite && profile.sites.empty()) {
    return "the profile's traces have no sites, so `site` "
           "predicts as `word` does";
  }
  return std::nullopt;
}

std::unique_ptr<Predictor> Predictor::Make(PredictorKind kind,
                                           const Binding& binding) {
  if (kind == PredictorKind::kContext) {
    return std::make_unique<ContextPredictor>(binding);
  }
  if (kind == PredictorKind::kSite) {
    return std::make_unique<SitePredictor>(binding);
  }
  return std::make_unique<WordPredictor>(binding);
}

}  // namespace forthsight::profile
