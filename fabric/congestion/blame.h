#pragma once

#include <vector>

#include "fabric/congestion/pressure.h"

namespace ibscope {

// Makes each stalled port, and each port that may be waiting behind one, the victim of at most one root.
// Stalls that none of `roots` explains get new roots: a credit loop, or else the last stalled port in view.
void assign_blame(const FlowGraph& graph, const std::vector<Pressure>& pressures, std::vector<Root>& roots);

}  // namespace ibscope
