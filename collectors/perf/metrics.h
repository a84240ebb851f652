#pragma once

#include "collectors/common/topology_labels.h"
#include "collectors/perf/counter_columns.h"

namespace ibscope::collectors {

// A counter without a column is left out altogether.
metrics::Snapshot sweep_metrics(const Sweep& sweep, const CounterColumns& columns,
                                const TopologyLabels& labels, TimePoint first_sweep);

}  // namespace ibscope::collectors
