#pragma once

#include "collectors/common/per_topology.h"
#include "metrics/labels.h"

namespace ibscope::collectors {

// The labels of a topology's series. Each row carries its node's GUID, which decides the series' shard.
struct TopologyLabels {
  std::shared_ptr<const metrics::LabelRows> ports;  // guid, port and name, for each port.
  std::shared_ptr<const metrics::LabelRows> nodes;  // guid and name, for each node.
};

// Renders a topology's labels once for all collectors.
class LabelCache {
 public:
  TopologyLabels of(const std::shared_ptr<const Topology>& topology);

 private:
  PerTopology<TopologyLabels> rendered_;
};

}  // namespace ibscope::collectors
