#include "replay/replayer.h"

#include "replay/event_replayer.h"
#include "replay/word_replayer.h"

namespace forthsight::replay {

std::unique_ptr<Replayer> Replayer::Make(const profile::Profile& profile,
                                         const Options& options) {
  const bool by_word = options.predictor == profile::PredictorKind::kWord;
  return by_word && profile.knobs.depth == 1 && !options.adaptive
             ? MakeWordReplayer(profile)
             : MakeEventReplayer(profile, options);
}

}  // namespace forthsight::replay
