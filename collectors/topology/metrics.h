#pragma once

#include "collectors/common/topology_labels.h"
#include "fabric/analysis/analysed_topology.h"
#include "metrics/snapshot.h"

namespace ibscope::collectors {

// Adds the nodes, the links and the state of the ports.
void add_topology_metrics(const std::shared_ptr<const AnalysedTopology>& fabric, const TopologyLabels& labels,
                          metrics::Snapshot& snapshot);

}  // namespace ibscope::collectors
