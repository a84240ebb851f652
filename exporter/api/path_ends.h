#pragma once

#include "fabric/analysis/analysed_topology.h"
#include "fabric/routes/path.h"

namespace ibscope::api {

// Returns a request for each pair of ports that the two texts stand for. Each is a host, a node's name, a
// GUID or a LID. Throws Error if one is unknown or ambiguous.
std::vector<PathRequest> find_path_ends(const AnalysedTopology& fabric, std::string_view from,
                                        std::string_view to);

}  // namespace ibscope::api
