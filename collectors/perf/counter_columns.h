#pragma once

#include <array>
#include <memory>

#include "fabric/counters/sweep.h"
#include "metrics/packed_counts.h"
#include "metrics/snapshot.h"

namespace ibscope::collectors {

// Returns a column's values: each known count times `scale`.
metrics::ValueAt scaled_counts(metrics::PackedCounts counts, uint8_t scale);

// A sweep's counters, packed into one column for each counter. The columns are a fraction of the sweep's
// size, which matters because a slow scraper keeps the data that it is reading in memory.
class CounterColumns {
 public:
  CounterColumns(const Sweep& sweep, CounterSet dropped);

  // Returns the counter's totals by port index, in the metric's unit. Null if the operator has dropped it.
  const metrics::ValueAt& of(Counter counter) const { return counters_[static_cast<size_t>(counter)]; }
  // Null if PortXmitWait is dropped.
  const metrics::ValueAt& wait_seconds() const { return wait_seconds_; }

  const std::shared_ptr<const Topology>& topology() const { return topology_; }

 private:
  std::shared_ptr<const Topology> topology_;
  std::array<metrics::ValueAt, kCounterCount> counters_;
  metrics::ValueAt wait_seconds_;
};

}  // namespace ibscope::collectors
