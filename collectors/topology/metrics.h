#pragma once

#include "collectors/context.h"
#include "metrics/snapshot.h"

namespace ibscope {

// The nodes, the links and the state of the ports.
void add_topology_metrics(const std::shared_ptr<const LabelledTopology>& fabric, metrics::Snapshot& snapshot);

}  // namespace ibscope
