#pragma once

#include "fabric/analysis/switch_graph.h"

namespace ibscope {

// Gives a tier to each switch that `leaves` lead to, whether or not they form a tree. Returns those switches.
TreeSwitches place_in_tiers(const TreeSwitches& leaves, std::vector<TreeSwitch>& switches);

}  // namespace ibscope
