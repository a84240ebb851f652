#pragma once

#include "collectors/common/topology_labels.h"
#include "collectors/perf/counter_columns.h"

namespace ibscope::collectors {

// Returns the perf collector's series. A counter that has no column gets none, not even for saturation.
metrics::Snapshot sweep_metrics(const Sweep& sweep, const CounterColumns& columns,
                                const TopologyLabels& labels, TimePoint first_sweep);

}  // namespace ibscope::collectors
