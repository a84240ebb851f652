#pragma once

#include "collectors/common/metrics_profile.h"
#include "collectors/common/topology_labels.h"
#include "collectors/perf/counter_columns.h"
#include "fabric/counters/nonzero_errors.h"

namespace ibscope::collectors {

// When the first sweep began. Later times are counted from it, so that setting the date moves none of them.
struct FirstSweep {
  TimePoint started;
  double unix_seconds = 0;
};

// Returns the series of ports and nodes. A counter that has no column gets none, not even for saturation.
metrics::Snapshot sweep_metrics(const Sweep& sweep, const CounterColumns& columns,
                                const NonzeroErrors& errors, const TopologyLabels& labels,
                                const FirstSweep& first_sweep, MetricsProfile profile);

}  // namespace ibscope::collectors
