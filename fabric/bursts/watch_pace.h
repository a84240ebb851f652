#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>

#include "support/clock.h"

namespace ibscope {

// How fast a watch reads. It goes round a suspect's feeders and then its exits, with one MAD in flight, and
// spreads the MADs of a round evenly over it. Switches are watched one after another.
struct WatchPace {
  // Faster rounds would show little more than the jitter of the replies.
  static constexpr Duration kShortestRound = std::chrono::milliseconds(2);
  // A port that was read fewer times than this, after the first, shows nothing.
  static constexpr size_t kFewestSteps = 10;
  static constexpr unsigned kMostSwitches = 16;

  unsigned mads_per_second = 2000;
  Duration duration = std::chrono::seconds(1);  // Of one switch's watch.
  unsigned switches_per_sweep = 4;

  // A port costs one MAD a round, or two if its PortXmitWait is not among its extended counters.
  Duration time_between_mads(size_t mads_per_round) const {
    const Duration second = std::chrono::seconds(1);
    return std::max<Duration>((second + Duration(mads_per_second - 1)) / mads_per_second,
                              kShortestRound / static_cast<Duration::rep>(mads_per_round));
  }
};

}  // namespace ibscope
