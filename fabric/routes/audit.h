#pragma once

#include "fabric/analysis/tiers.h"
#include "fabric/routes/path.h"

// Follows the route from every host to every destination. Nodes and ports are indices into the topology.
namespace ibscope {

// The routes that fail in the same way at the same switch.
struct BrokenRoutes {
  Path example;
  std::vector<size_t> destinations;  // Ports. Each is listed for at most one loop and one other break.
};

struct UnevenUplinks {
  size_t port = 0;    // The switch's most overloaded uplink.
  size_t routes = 0;  // The LIDs that leave by it.
  double even_share = 0;
  // The table as a whole is even, but the switches below send this one just the LIDs that share an uplink.
  // Engines that balance each switch alone, as OpenSM's minhop and updn do, cause that in three-level trees.
  bool polarised = false;
};

struct RouteAudit {
  std::vector<PathEnd> destinations = {};      // Those whose routes were followed.
  std::vector<BrokenRoutes> loops = {};        // The most destinations first.
  std::vector<BrokenRoutes> unreachable = {};  // Likewise.
  std::vector<UnevenUplinks> uneven = {};      // The worst first.
  std::vector<size_t> unread = {};             // The switches at which some route could not be followed.
  // By node and LID: whether some host's route passes the switch. Most entries of a spine's table are unused.
  std::vector<std::vector<bool>> in_use = {};
};

// Takes time in proportion to the entries of the tables.
RouteAudit audit_routes(const Topology& topology, const std::vector<Tier>& tiers,
                        const ForwardingTables& tables);

}  // namespace ibscope
