#pragma once

#include "fabric/formats/route_dump.h"
#include "fabric/model/topology.h"

namespace ibscope {

struct FittedDump {
  ForwardingTables tables;  // With the LIDs marked that are outdated.
  std::string mismatch;     // How the dump differs from the fabric, in words, or "".
};

// Compares a dump with the fabric as it is now. Throws Error if they have no switch in common.
FittedDump fit_dump(const RouteDump& dump, const Topology& topology, std::string_view file_name);

}  // namespace ibscope
