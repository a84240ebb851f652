#pragma once

#include "fabric/sysfs/device.h"
#include "metrics/snapshot.h"

namespace ibscope::compat {

// The node_infiniband_ families of one device. They hold what its files say, with nothing accumulated, so a
// series goes on from where node_exporter left it.
void add_node_exporter_device(const sysfs::Device& device, metrics::Snapshot& snapshot);

}  // namespace ibscope::compat
