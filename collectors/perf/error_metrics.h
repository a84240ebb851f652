#pragma once

#include "collectors/common/topology_labels.h"
#include "fabric/counters/nonzero_errors.h"
#include "metrics/snapshot.h"

namespace ibscope::collectors {

// Adds what lets a query find errors without reading a series for each counter of each port.
void add_error_summaries(const Sweep& sweep, const NonzeroErrors& errors,
                         const std::vector<metrics::Column>& nonzero, const TopologyLabels& labels,
                         metrics::Snapshot& snapshot);

// Returns a column for each error counter, with the ports on which it is or has been above 0.
std::vector<metrics::Column> nonzero_columns(const Sweep& sweep, const NonzeroErrors& errors,
                                             const TopologyLabels& labels);

}  // namespace ibscope::collectors
