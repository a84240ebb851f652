#pragma once

#include <vector>

#include "fabric/qos/fabric_qos.h"

namespace ibscope {

struct QosOutlier {
  size_t port = 0;
  uint32_t usual_profile = 0;
};

// Returns the Active ports whose settings differ from those that more than half of their group have. Ports
// are grouped by the kinds of node at the two ends of the link, as subnet managers set them up. What follows
// from a link that supports fewer VLs is no difference.
std::vector<QosOutlier> qos_outliers(const Topology& topology, const FabricQos& qos);

}  // namespace ibscope
