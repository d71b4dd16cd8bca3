// The fast replayer: the `word` predictor, at distance 1 alone.
//
// The event replayer can count the same, but `replay` runs this one by default
// because the other is several times as slow: it makes a call and a prediction
// at each event. `./dev bench --sections replay-paths` measures that.

#ifndef FORTHSIGHT_REPLAY_WORD_REPLAYER_H_
#define FORTHSIGHT_REPLAY_WORD_REPLAYER_H_

#include <memory>

#include "profile/profile.h"
#include "replay/replayer.h"

namespace forthsight::replay {

std::unique_ptr<Replayer> MakeWordReplayer(const profile::Profile& profile);

}  // namespace forthsight::replay

#endif  // FORTHSIGHT_REPLAY_WORD_REPLAYER_H_
