#pragma once

#include <vector>

#include "fabric/congestion/wait_shares.h"

namespace ibscope {

// Returns the roots that can be confirmed at a single switch: ports that an end node holds back, and ports at
// which enough of their feeders' waits start. Each has its cause, and no victims yet.
std::vector<Root> find_bottlenecks(const FlowGraph& graph, const std::vector<Pressure>& pressures,
                                   const WaitShares& shares, const CongestionThresholds& thresholds);

}  // namespace ibscope
