#include "collectors/compat/treydock_rows.h"

#include <unordered_map>

namespace ibscope::collectors {
namespace {

// An aggregation node tells ibnetdiscover that it is an adapter.
std::string_view ibnetdiscover_type(NodeKind kind) {
  if (kind == NodeKind::kSwitch) {
    return "SW";
  }
  return kind == NodeKind::kRouter ? "RT" : "CA";
}

// treydock's exporter does not remember lost links, and its users' alerts rely on the series disappearing.
bool is_linked_now(const Topology& topology, size_t port) {
  const LinkStatus link = topology.ports()[port].link;
  return (link == LinkStatus::kUp || link == LinkStatus::kUnseen) &&
         topology.node_of(port).presence != Presence::kLeft;
}

// Leaves out ports whose GUID is unknown or is another node's too: their series could not be told apart.
std::vector<uint32_t> distinct_linked_ports(const Topology& topology, std::string_view type) {
  constexpr size_t kContested = SIZE_MAX;
  std::vector<uint32_t> ports;
  std::unordered_map<Guid, size_t> node_by_port_guid{{0, kContested}};
  for (uint32_t port = 0; port < topology.ports().size(); ++port) {
    if (ibnetdiscover_type(topology.node_of(port).kind) == type && is_linked_now(topology, port)) {
      ports.push_back(port);
      const size_t node = topology.node_index_of(port);
      size_t& owner = node_by_port_guid.try_emplace(topology.ports()[port].port_guid, node).first->second;
      owner = owner == node ? node : kContested;
    }
  }
  std::erase_if(ports, [&](uint32_t port) {
    return node_by_port_guid.at(topology.ports()[port].port_guid) == kContested;
  });
  return ports;
}

metrics::Labels with_uplink(const metrics::Labels& near, const Topology& topology, size_t peer) {
  const Port& port = topology.ports()[peer];
  const Node& node = topology.node_of(peer);
  return near.with({{"uplink", node.name},
                    {"uplink_guid", port.port_guid == 0 ? "" : format_guid(port.port_guid)},
                    {"uplink_type", ibnetdiscover_type(node.kind)},
                    {"uplink_port", std::to_string(port.id.number)},
                    {"uplink_lid", std::to_string(port.lid)}});
}

void append_row(PortRows& rows, metrics::Labels labels, uint32_t port) {
  rows.labels.push_back(std::move(labels));
  rows.ports.push_back(port);
}

TreydockRows treydock_rows(const Topology& topology, NodeKind node_kind, std::string_view kind) {
  TreydockRows rows{.kind = kind};
  std::unordered_map<Guid, metrics::Labels> devices;
  for (const uint32_t index : distinct_linked_ports(topology, ibnetdiscover_type(node_kind))) {
    const Port& port = topology.ports()[index];
    const Node& node = topology.node_of(index);
    const auto [known, is_new] = devices.try_emplace(port.port_guid);
    metrics::Labels& device = known->second;
    if (is_new) {
      device = metrics::Labels{{"guid", format_guid(port.port_guid)}}.about(node.guid);
      append_row(rows.devices, device, index);
      append_row(rows.infos, device.with({{kind, node.name}, {"lid", std::to_string(port.lid)}}), index);
    }
    const metrics::Labels labels = device.with({{"port", std::to_string(port.id.number)}});
    append_row(rows.ports, labels, index);
    if (const std::optional<size_t> peer = topology.peer_of(index)) {
      append_row(rows.uplinks, with_uplink(labels.with({{kind, node.name}}), topology, *peer), index);
    }
  }
  return rows;
}

}  // namespace

TreydockRows treydock_switches(const Topology& topology) {
  return treydock_rows(topology, NodeKind::kSwitch, "switch");
}

TreydockRows treydock_adapters(const Topology& topology) {
  return treydock_rows(topology, NodeKind::kAdapter, "hca");
}

}  // namespace ibscope::collectors
