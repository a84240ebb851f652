#include "collectors/topology/metrics.h"

#include <fmt/core.h>

namespace ibscope::collectors {
namespace {

using metrics::Metric;
using metrics::Type;
using metrics::Value;

constexpr Metric kNodeInfo{"infiniband_node_info", Type::kGauge, "A node of the fabric."};
constexpr Metric kDisplayInfo{"infiniband_node_display_info", Type::kGauge,
                              "What to call a node whose name is shared, a factory default or empty."};
constexpr Metric kDuplicateGuid{"infiniband_node_duplicate_guid", Type::kGauge,
                                "1 while several nodes have this GUID, and their counters are withheld."};
constexpr Metric kLinkInfo{"infiniband_link_info", Type::kGauge,
                           "One end of a link, with the other end. A link that is down keeps its last peer."};
constexpr Metric kPortUp{"infiniband_port_up", Type::kGauge,
                         "1 if the port is Active; 0 if it has or had a link and is not."};
constexpr Metric kPortCapacity{"infiniband_port_capacity_bytes_per_second", Type::kGauge,
                               "The link's data rate after line coding."};

// A saved topology may lack the vendor and device ids.
std::string id_label(uint32_t id) {
  return id == 0 ? "" : fmt::format("{:#x}", id);
}

void add_nodes(const std::shared_ptr<const AnalysedTopology>& fabric, const TopologyLabels& labels,
               metrics::Snapshot& snapshot) {
  const auto describe = [fabric](size_t index) -> metrics::Labels {
    const Node& node = fabric->topology->nodes()[index];
    return {{"kind", to_string(node.kind)},
            {"host", fabric->analysis.hosts[index]},
            {"tier", tier_name(fabric->analysis.tiers[index])},
            {"vendor_id", id_label(node.vendor_id)},
            {"device_id", id_label(node.device_id)}};
  };
  snapshot.add(kNodeInfo, {labels.nodes, {}, [](size_t /*node*/) { return Value(1); }, describe});
  for (size_t index = 0; index < fabric->topology->nodes().size(); ++index) {
    if (fabric->topology->nodes()[index].duplicate_guid) {
      snapshot.add(kDuplicateGuid, (*labels.nodes)[index], 1);
    }
  }
}

// A series of its own, since a label on the others would start them anew whenever a namesake came or went.
void add_display_names(const AnalysedTopology& fabric, metrics::Snapshot& snapshot) {
  const auto add = [&](const Node& node) {
    if (!node.display_name.empty()) {
      snapshot.add(
          kDisplayInfo,
          metrics::Labels{
              {"guid", format_guid(node.guid)}, {"name", node.name}, {"display_name", node.display_name}}
              .about(node.guid),
          1);
    }
  };
  for (const Node& node : fabric.topology->nodes()) {
    add(node);
  }
  // A node that has never been seen still has series in infiniband_cabling_mismatch.
  if (fabric.analysis.expected) {
    for (const Node& node : fabric.analysis.expected->topology.nodes()) {
      if (!fabric.topology->find_node(node.guid)) {
        add(node);
      }
    }
  }
}

void add_links(const AnalysedTopology& fabric, const TopologyLabels& labels, metrics::Snapshot& snapshot) {
  const std::shared_ptr<const Topology>& topology = fabric.topology;
  const auto linked = [topology](size_t index) {
    return topology->peer_of(index) ? std::optional<Value>(1) : std::nullopt;
  };
  const auto describe = [topology](size_t index) -> metrics::Labels {
    const Port& port = topology->ports()[index];
    const size_t peer = topology->peer_of(index).value();
    const Node& peer_node = topology->node_of(peer);
    return {{"peer_guid", format_guid(peer_node.guid)},
            {"peer_port", std::to_string(topology->ports()[peer].id.number)},
            {"peer_name", peer_node.name},
            {"peer_kind", to_string(peer_node.kind)},
            {"lid", is_unicast(port.lid) ? std::to_string(port.lid) : ""},
            {"speed", port.rate ? to_string(port.rate->speed) : ""},
            {"width", port.rate ? port.rate->width() : ""}};
  };
  snapshot.add(kLinkInfo, {labels.ports, {}, linked, describe});
}

void add_ports(const AnalysedTopology& fabric, const TopologyLabels& labels, metrics::Snapshot& snapshot) {
  const std::shared_ptr<const Topology>& topology = fabric.topology;
  const auto up = [topology](size_t index) -> std::optional<Value> {
    const Port& port = topology->ports()[index];
    if (port.link == LinkStatus::kNone || port.state == PortState::kUnknown) {
      return std::nullopt;
    }
    return port.state == PortState::kActive;
  };
  const auto capacity = [topology](size_t index) -> std::optional<Value> {
    return topology->capacity_of(index);
  };
  snapshot.add(kPortUp, {labels.ports, {}, up});
  snapshot.add(kPortCapacity, {labels.ports, {}, capacity});
}

}  // namespace

void add_topology_metrics(const std::shared_ptr<const AnalysedTopology>& fabric, const TopologyLabels& labels,
                          metrics::Snapshot& snapshot) {
  add_nodes(fabric, labels, snapshot);
  add_display_names(*fabric, snapshot);
  add_links(*fabric, labels, snapshot);
  add_ports(*fabric, labels, snapshot);
}

}  // namespace ibscope::collectors
