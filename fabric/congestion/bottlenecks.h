#pragma once

#include <vector>

#include "fabric/congestion/pressure.h"

namespace ibscope {

// The roots that show at a single switch: ports that an end node holds back, and busy ports that hold back
// their feeders. They have their cause and the evidence for it, and no victims yet.
std::vector<Root> find_bottlenecks(const FlowGraph& graph, const std::vector<Pressure>& pressures,
                                   const CongestionThresholds& thresholds);

}  // namespace ibscope
