// The three predictors, event by event. `evaluate` feeds one from a trace and
// `replay` from a running VM:
//
//   const WordId word = binding.word(event.word);
//   scoreboard.Observe(word, event.decision, predictor.Predict(event, calls));

#ifndef FORTHSIGHT_PROFILE_PREDICTOR_H_
#define FORTHSIGHT_PROFILE_PREDICTOR_H_

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/types/span.h"
#include "profile/binding.h"
#include "profile/event.h"
#include "profile/profile.h"
#include "profile/rule.h"

namespace forthsight::profile {

enum class PredictorKind { kWord, kContext, kSite };
inline constexpr PredictorKind kPredictorKinds[] = {
    PredictorKind::kWord, PredictorKind::kContext, PredictorKind::kSite};

// "word", "context" or "site".
const char* PredictorName(PredictorKind kind);
std::optional<PredictorKind> PredictorNamed(std::string_view name);

// A warning for the user if the profile has no table for this predictor, which
// then predicts as `word` does.
std::optional<std::string> MissingTable(const Profile& profile,
                                        PredictorKind kind);

// An event's chain before the rule has cut it short.
struct Forecast {
  // The word whose threshold applies, or kNoWord for the global one.
  WordId threshold_of = kNoWord;
  // Those past the last have no word and no confidence.
  std::array<Link, kMaxDepth> links;
};

class Predictor {
 public:
  // The binding must outlive the predictor, and may grow meanwhile.
  static std::unique_ptr<Predictor> Make(PredictorKind kind,
                                         const Binding& binding);
  virtual ~Predictor() = default;

  // The chain that `event` issues. Call it once for every event, in order.
  // `calls` is the call stack, oldest first, as the event finds it: before a
  // call has pushed or an exit has popped. It holds the host's sites to return
  // to, and only the last kMaxDepth of them matter. The result lasts until the
  // next call.
  //
  // For kWord it is just Word::chain, which a host may read for itself.
  virtual const Chain& Predict(const Event& event,
                               absl::Span<const uint32_t> calls) = 0;
  // May take Predict's place for an event. It is slower.
  virtual Forecast Foresee(const Event& event,
                           absl::Span<const uint32_t> calls) = 0;
};

}  // namespace forthsight::profile

#endif  // FORTHSIGHT_PROFILE_PREDICTOR_H_
