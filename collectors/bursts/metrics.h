#pragma once

#include "collectors/common/topology_labels.h"
#include "fabric/bursts/burst_watcher.h"
#include "metrics/snapshot.h"

namespace ibscope::collectors {

// Leaves out the ports and nodes that `topology` no longer has.
void add_burst_metrics(const BurstReport& report, size_t suspects, const Topology& topology,
                       const TopologyLabels& labels, metrics::Snapshot& snapshot);

void add_watch_totals(const WatchTotals& totals, metrics::Snapshot& snapshot);

}  // namespace ibscope::collectors
