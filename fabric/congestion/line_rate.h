#pragma once

#include <vector>

#include "fabric/congestion/pressure.h"

namespace ibscope {

// Returns, for each port, whether it lies on a chain of full links that do not stall, from one end node to
// another. A single flow at line rate fills such a chain and holds nobody up.
std::vector<bool> find_line_rate_paths(const FlowGraph& graph, const std::vector<Pressure>& pressures);

}  // namespace ibscope
