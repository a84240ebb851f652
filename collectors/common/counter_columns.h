#pragma once

#include <array>
#include <memory>

#include "fabric/counters/sweep.h"
#include "metrics/snapshot.h"

namespace ibscope {

// A sweep's counters, column by column. They are a fraction of the sweep's size, which matters because a slow
// scraper keeps what it is reading alive.
class CounterColumns {
 public:
  using ValueAt = decltype(metrics::Column::value_at);

  CounterColumns(const Sweep& sweep, CounterSet dropped);

  // By port index, in the metric's unit. Null for a counter that the operator has dropped.
  const ValueAt& of(Counter counter) const { return counters_[static_cast<size_t>(counter)]; }
  // Null if PortXmitWait is dropped.
  const ValueAt& wait_seconds() const { return wait_seconds_; }

 private:
  std::array<ValueAt, kCounterCount> counters_;
  ValueAt wait_seconds_;
};

}  // namespace ibscope
