#pragma once

#include <string>
#include <vector>

#include "fabric/model/topology.h"
#include "fabric/routes/forwarding_table.h"

// Follows forwarding tables through a topology. Nodes and ports are indices into it.
namespace ibscope {

// One end of a path: a switch, or a port of any other node, with one of its LIDs.
struct PathEnd {
  size_t node = 0;
  std::optional<size_t> port = {};
  Lid lid = 0;

  bool operator==(const PathEnd&) const = default;
};

struct PathRequest {
  PathEnd from;
  PathEnd to;
};

enum class PathOutcome : uint8_t {
  kArrives,
  kNoRoute,
  kLinkDown,   // The table names a port that has no link in service.
  kWrongNode,  // It ends at a node or port that does not have the LID.
  kLoop,
  kUnknown,       // A table's entry, or a link's far end, is not known.
  kOutdatedDump,  // See ForwardingTables::outdated_lids.
};

std::string_view to_string(PathOutcome outcome);

struct Path {
  PathRequest request;
  std::vector<size_t> hops = {};  // Each sending port, the source's first.
  PathOutcome outcome = PathOutcome::kArrives;
  size_t last_node = 0;               // The last to hold the packet. In a loop, the first that gets it twice.
  std::optional<bool> adaptive = {};  // Whether some switch on the way may choose another port.
};

// What one node does with a packet.
struct Forwarding {
  std::optional<size_t> exit = {};
  std::optional<PathOutcome> outcome = {};  // Nothing if the packet goes on to another switch.
  size_t next_switch = 0;
};

// `table` is that of the switch `node`, or null.
Forwarding forward(const Topology& topology, size_t node, const ForwardingTable* table, const PathEnd& to);

Path trace_path(const Topology& topology, const ForwardingTables& tables, const PathRequest& request);

// Returns why the path does not arrive, as a clause such as "leaf-1 has no route to LID 7", or else "".
std::string describe_break(const Topology& topology, const Path& path);

// Whether the port's link carries traffic, as far as the topology knows.
bool is_in_service(const Port& port);

// Returns each LID of each adapter's and router's port that is in service, by port. Switches and aggregation
// nodes are left out: routing engines for trees leave some pairs of those without a route, on purpose.
std::vector<PathEnd> destinations_of(const Topology& topology);

}  // namespace ibscope
