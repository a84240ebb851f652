#pragma once

#include <vector>

#include "fabric/congestion/pressure.h"

namespace ibscope {

// Returns the roots that can be recognised at a single switch: ports that an end node holds back, and busy
// ports that hold back their feeders. Each has its cause and evidence, and no victims yet.
std::vector<Root> find_bottlenecks(const FlowGraph& graph, const std::vector<Pressure>& pressures,
                                   const CongestionThresholds& thresholds);

}  // namespace ibscope
