#pragma once

#include <vector>

#include "fabric/congestion/wait_shares.h"

namespace ibscope {

// Returns the roots that can be confirmed at one switch: ports that an end node holds back, and ports at
// which enough of their feeders' waits start. Each has its cause, and no victims yet.
std::vector<Root> find_bottlenecks(const FlowGraph& graph, const std::vector<Pressure>& pressures,
                                   const CongestionThresholds& thresholds, size_t node,
                                   const std::vector<FeederWait>& waits);

}  // namespace ibscope
