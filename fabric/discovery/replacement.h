#pragma once

#include <optional>

#include "fabric/model/topology.h"

namespace ibscope {

// Returns `topology` without the nodes that have left and whose cables lead to other nodes, or nothing if it
// has none. The links that such a node still lacked pass to its successor, so that a cable which was not
// plugged back in stays down.
std::optional<Topology> without_replaced_nodes(const Topology& topology);

}  // namespace ibscope
