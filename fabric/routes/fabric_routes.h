#pragma once

#include "fabric/analysis/analysed_topology.h"
#include "fabric/routes/audit.h"

namespace ibscope {

// The routes collector's result. All indices refer to `fabric`.
struct FabricRoutes {
  std::shared_ptr<const AnalysedTopology> fabric;
  ForwardingTables tables = {};
  WallTime time = {};  // When the reading started, or the dump was written.
  bool from_dump = false;
  std::string dump_mismatch = {};        // In words. Empty if the dump fits the fabric.
  std::optional<RouteAudit> audit = {};  // Nothing if only the entries for some paths were read.

  // Whether every route between hosts was followed.
  bool is_complete() const { return audit && audit->unread.empty() && tables.outdated_lids.empty(); }
  // Returns the ports to which hosts' static routes lead through this port. Returns nothing if it is not a
  // switch's, or if that is not known.
  std::optional<std::vector<size_t>> destinations_through(PortId exit) const;
  // Returns these ports' hosts, sorted and each once. A node without a host goes by its display name.
  std::vector<std::string> hosts_of(const std::vector<size_t>& ports) const;
};

}  // namespace ibscope
