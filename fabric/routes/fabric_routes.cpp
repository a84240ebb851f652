#include "fabric/routes/fabric_routes.h"

namespace ibscope {

std::optional<std::vector<size_t>> FabricRoutes::destinations_through(PortId exit) const {
  const Topology& topology = *fabric->topology;
  const std::optional<size_t> node = topology.find_node(exit.guid);
  const ForwardingTable* table = tables.find(exit.guid);
  if (!audit || !node || table == nullptr) {
    return std::nullopt;
  }
  const std::vector<bool>& in_use = audit->in_use[*node];
  std::vector<size_t> ports;
  for (const PathEnd& to : audit->destinations) {
    if (!in_use.empty() && in_use[to.lid] && table->exit_for(to.lid) == exit.number && to.port &&
        (ports.empty() || ports.back() != to.port)) {
      ports.push_back(*to.port);
    }
  }
  // An empty list is a claim, which takes every table.
  return is_complete() || !ports.empty() ? std::optional(ports) : std::nullopt;
}

std::vector<std::string> FabricRoutes::hosts_of(const std::vector<size_t>& ports) const {
  std::set<std::string> names;
  for (const size_t port : ports) {
    names.insert(fabric->host_or_name(fabric->topology->node_index_of(port)));
  }
  return {names.begin(), names.end()};
}

}  // namespace ibscope
