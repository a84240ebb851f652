#pragma once

#include <vector>

#include "fabric/congestion/pressure.h"

namespace ibscope {

// One flow at line rate fills every link from its sender to its receiver, and holds nobody up. These are the
// ports that lie on such a chain of full links that do not stall.
std::vector<bool> find_line_rate_paths(const FlowGraph& graph, const std::vector<Pressure>& pressures);

}  // namespace ibscope
