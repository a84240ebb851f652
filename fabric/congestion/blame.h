#pragma once

#include <vector>

#include "fabric/congestion/pressure.h"

namespace ibscope {

// Gives every stalled port, and those that may be waiting behind one, to exactly one root as its victim.
// Stalls that none of `roots` explains get new roots: credit loops, and unknown ends.
void assign_blame(const FlowGraph& graph, const std::vector<Pressure>& pressures, std::vector<Root>& roots);

}  // namespace ibscope
