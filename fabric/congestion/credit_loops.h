#pragma once

#include <functional>
#include <vector>

#include "fabric/congestion/pressure.h"

namespace ibscope {

// Calls `found` with each cycle of frozen ports that are `unexplained`. A cycle is in the direction of
// travel, and starts at its lowest port, so that it is the same in every sweep. `found` must explain its
// ports.
void find_credit_loops(const FlowGraph& graph, const std::vector<Pressure>& pressures,
                       const std::function<bool(size_t port)>& unexplained,
                       const std::function<void(std::vector<size_t> loop)>& found);

}  // namespace ibscope
