#include "fabric/discovery/netdisc.h"

#include <infiniband/ibnetdisc.h>
#include <infiniband/mad.h>

#include <algorithm>
#include <memory>

#include "support/error.h"

namespace ibscope {
namespace {

// A loose end is a switch port that is up and has no peer. Most lead to silent nodes, where each query costs
// a timeout and perhaps a trap.
constexpr size_t kMaxLooseEndsChecked = 16;

template <typename Byte>
SmpData copy_smp_data(const Byte* bytes) {
  SmpData data{};
  std::copy_n(bytes, data.size(), data.begin());
  return data;
}

SmpData port_info_without_key(const ibnd_port_t& port) {
  SmpData info = copy_smp_data(port.info);
  port_info_field::kMKey.write(info, 0);
  return info;
}

void record_node(const ibnd_node_t& node, RawTopology& raw) {
  const bool has_port0 = node.type == IB_NODE_SWITCH && node.ports[0] != nullptr;
  raw.nodes.push_back({.node_info = copy_smp_data(node.info),
                       .description = copy_smp_data(node.nodedesc),
                       .port0_info = has_port0 ? port_info_without_key(*node.ports[0]) : SmpData{}});
  for (int number = 1; number <= node.numports; ++number) {
    if (const ibnd_port_t* port = node.ports[number]) {
      const ibnd_port_t* peer = port->remoteport;
      raw.ports.push_back({.node_guid = node.guid,
                           .port_guid = port->guid,
                           .peer_guid = peer != nullptr ? peer->node->guid : 0,
                           .number = static_cast<uint32_t>(number),
                           .peer_number = peer != nullptr ? static_cast<uint32_t>(peer->portnum) : 0,
                           .port_info = port_info_without_key(*port),
                           .mellanox_info = copy_smp_data(port->ext_info)});
    }
  }
}

// Returns directed routes that leave by the loose ends.
std::vector<ib_portid_t> routes_to_loose_ends(const ibnd_fabric_t& fabric) {
  std::vector<ib_portid_t> routes;
  for (const ibnd_node_t* node = fabric.switches; node != nullptr; node = node->type_next) {
    for (int number = 1; number <= node->numports && routes.size() < kMaxLooseEndsChecked; ++number) {
      const ibnd_port_t* port = node->ports[number];
      ib_portid_t route = node->path_portid;
      if (port != nullptr && port->remoteport == nullptr && route.drpath.cnt + 1 < IB_SUBNET_PATH_HOPS_MAX &&
          PortLinkInfo::decode(port->info, {}, SmpData{}).physically_up) {
        route.drpath.p[++route.drpath.cnt] = static_cast<uint8_t>(number);
        routes.push_back(route);
      }
    }
  }
  return routes;
}

// libibnetdisc merges nodes that share a GUID, and the later link displaces the earlier. So a duplicate shows
// as a loose end whose far port answers, and is already linked elsewhere.
std::vector<Guid> find_duplicate_guids(ibnd_fabric_t& fabric, WalkOrder& order) {
  std::vector<ib_portid_t> routes = routes_to_loose_ends(fabric);
  std::array<int, 2> classes{IB_SMI_CLASS, IB_SMI_DIRECT_CLASS};
  const std::unique_ptr<ibmad_port, decltype(&mad_rpc_close_port)> local(
      routes.empty() ? nullptr
                     : mad_rpc_open_port(order.device.data(), order.port, classes.data(), classes.size()),
      mad_rpc_close_port);
  if (!local) {
    return {};
  }
  smp_mkey_set(local.get(), order.m_key.reveal_for_sending());
  mad_rpc_set_retries(local.get(), 1);
  std::vector<Guid> duplicates;
  for (ib_portid_t& route : routes) {
    SmpData data{};
    if (smp_query_via(data.data(), &route, IB_ATTR_NODE_INFO, 0, order.timeout_ms, local.get()) == nullptr) {
      continue;
    }
    const NodeInfo info = NodeInfo::decode(data);
    const ibnd_node_t* known = ibnd_find_node_guid(&fabric, info.node_guid);
    if (known != nullptr && info.arrival_port <= known->numports &&
        known->ports[info.arrival_port] != nullptr &&
        known->ports[info.arrival_port]->remoteport != nullptr) {
      duplicates.push_back(info.node_guid);
    }
  }
  return duplicates;
}

}  // namespace

RawTopology discover(WalkOrder order) {
  order.device.back() = '\0';
  ibnd_config config{};
  config.max_smps = order.smps_in_flight;
  config.timeout_ms = order.timeout_ms;
  // The library takes 0 for its default of 3.
  config.retries = std::max(1U, order.retries);
  config.flags = IBND_CONFIG_MLX_EPI;
  config.mkey = order.m_key.reveal_for_sending();
  const std::unique_ptr<ibnd_fabric_t, decltype(&ibnd_destroy_fabric)> fabric(
      ibnd_discover_fabric(order.device.data(), order.port, nullptr, &config), ibnd_destroy_fabric);
  if (!fabric) {
    throw Error("libibnetdisc could not discover the fabric");
  }
  RawTopology raw;
  for (const ibnd_node_t* node = fabric->nodes; node != nullptr; node = node->next) {
    record_node(*node, raw);
  }
  raw.duplicate_guids = find_duplicate_guids(*fabric, order);
  return raw;
}

}  // namespace ibscope
