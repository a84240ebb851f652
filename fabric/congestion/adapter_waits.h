#pragma once

#include <optional>
#include <vector>

#include "fabric/counters/rates.h"

namespace ibscope {

// What can be said of an adapter's waits without the length of its tick, which adapters of one model share.
struct AdapterWait {
  size_t model = 0;  // The same for all ports that share a tick.
  // Its stall share if the tick is as long as the model's ports allow: none sends and waits for more than all
  // the time.
  double stall_share_at_most = 0;
  // Its ticks over those of the median sending port of the model. Empty without two other such ports.
  std::optional<double> times_median = {};

  // Adapters of one model that do the same work differ by less.
  bool far_more_than_peers() const { return times_median.value_or(0) >= 10; }
};

// Returns an entry for each port, which is empty unless it is an adapter's, with ticks of unknown length.
std::vector<std::optional<AdapterWait>> compare_adapter_waits(const FabricRates& rates);

}  // namespace ibscope
