#pragma once

#include "fabric/sysfs/host_reader.h"
#include "fabric/sysfs/local_sweep.h"
#include "fabric/sysfs/port_counts.h"
#include "metrics/snapshot.h"

// The infiniband_local_ families, which docs/metrics/local.md describes.
namespace ibscope::collectors {

// Returns a device's labels. They carry the node GUID, so that the device's series are in the same shard as
// its series from the fabric.
metrics::Labels local_device_labels(const std::string& name, Guid guid);

void add_host_metrics(const sysfs::HostReading& host, metrics::Snapshot& snapshot);
void add_device_metrics(const sysfs::Device& device, metrics::Snapshot& snapshot);
void add_local_port_metrics(const sysfs::Device& device, const sysfs::DevicePort& port,
                            const sysfs::PortTotals& totals, metrics::Snapshot& snapshot);
void add_local_fault_metrics(const sysfs::LocalSweep& sweep, metrics::Snapshot& snapshot);

}  // namespace ibscope::collectors
