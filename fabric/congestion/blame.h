#pragma once

#include <vector>

#include "fabric/congestion/claims.h"

namespace ibscope {

// Makes each stalled port, and each port that may be waiting, the victim of at most one root. Waits that none
// of `roots` explains get new roots: a credit loop, a suspected root, or the last stalled port in view.
void assign_blame(const FlowGraph& graph, const std::vector<Pressure>& pressures, const WaitShares& shares,
                  const CongestionThresholds& thresholds, std::vector<Root>& roots);

}  // namespace ibscope
