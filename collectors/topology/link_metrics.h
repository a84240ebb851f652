#pragma once

#include "collectors/common/topology_labels.h"
#include "fabric/analysis/analysed_topology.h"
#include "metrics/snapshot.h"

namespace ibscope::collectors {

// Adds tiers, degraded links, uplink capacity and wrong cabling.
void add_link_metrics(const AnalysedTopology& fabric, const TopologyLabels& labels,
                      metrics::Snapshot& snapshot);

}  // namespace ibscope::collectors
