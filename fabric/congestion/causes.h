#pragma once

#include <vector>

#include "fabric/congestion/pressure.h"

namespace ibscope {

// Says why a port holds traffic up, from what it faces, from its link's rate, and from where its traffic and
// that of its siblings goes.
void find_cause(const FlowGraph& graph, const std::vector<Pressure>& pressures,
                const CongestionThresholds& thresholds, Root& root);

}  // namespace ibscope
