#include "fabric/polling/endpoint.h"

namespace ibscope {

std::vector<Endpoint> endpoints_of(const Topology& topology) {
  std::vector<Endpoint> endpoints;
  for (uint32_t index = 0; index < topology.ports().size(); ++index) {
    const Port& port = topology.ports()[index];
    const Node& node = topology.node_of(index);
    const PortId id = node.is_switch() ? PortId{node.guid, 0} : port.id;
    if (endpoints.empty() || endpoints.back().id != id) {
      endpoints.push_back(
          {.id = id,
           .port_guid = port.port_guid,
           .lid = port.lid,
           .runs_subnet_manager = node.is_switch() ? node.runs_subnet_manager : port.runs_subnet_manager,
           .node = topology.node_index_of(index)});
    }
    if (topology.is_pollable(index)) {
      endpoints.back().ports.push_back(index);
    }
  }
  return endpoints;
}

std::vector<Endpoint> pollable_endpoints_of(const Topology& topology) {
  std::vector<Endpoint> endpoints = endpoints_of(topology);
  std::erase_if(endpoints, [](const Endpoint& endpoint) { return endpoint.ports.empty(); });
  return endpoints;
}

}  // namespace ibscope
