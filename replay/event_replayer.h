// The general replayer: any predictor, at any depth, adaptive or not. It counts
// with the predictors and the scoreboard that `evaluate` uses.

#ifndef FORTHSIGHT_REPLAY_EVENT_REPLAYER_H_
#define FORTHSIGHT_REPLAY_EVENT_REPLAYER_H_

#include <memory>

#include "profile/profile.h"
#include "replay/replayer.h"

namespace forthsight::replay {

std::unique_ptr<Replayer> MakeEventReplayer(const profile::Profile& profile,
                                            const Options& options);

}  // namespace forthsight::replay

#endif  // FORTHSIGHT_REPLAY_EVENT_REPLAYER_H_
