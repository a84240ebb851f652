#pragma once

#include "collectors/context.h"
#include "metrics/snapshot.h"

namespace ibscope {

// The topology collector's findings.
void add_topology_health(const LabelledTopology& fabric, metrics::Snapshot& snapshot);

}  // namespace ibscope
