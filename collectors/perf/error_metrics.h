#pragma once

#include "collectors/common/topology_labels.h"
#include "fabric/counters/nonzero_errors.h"
#include "metrics/snapshot.h"

namespace ibscope::collectors {

// Adds what lets a query find errors without reading a series for each counter of each port.
void add_error_summaries(const Sweep& sweep, const NonzeroErrors& errors, const TopologyLabels& labels,
                         metrics::Snapshot& snapshot);

// Adds a series for each error counter that is or has been above 0.
void add_nonzero_errors(const metrics::Metric& metric, const Sweep& sweep, const NonzeroErrors& errors,
                        const TopologyLabels& labels, metrics::Snapshot& snapshot);

}  // namespace ibscope::collectors
