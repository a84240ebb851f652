#include "collectors/common/topology_labels.h"

#include <algorithm>

namespace ibscope::collectors {
namespace {

TopologyLabels render_labels(const Topology& topology) {
  metrics::LabelRows nodes;
  metrics::LabelRows ports;
  nodes.reserve(topology.nodes().size());
  ports.reserve(topology.ports().size());
  for (size_t index = 0; index < topology.nodes().size(); ++index) {
    const Node& node = topology.nodes()[index];
    const std::string guid = format_guid(node.guid);
    nodes.push_back(metrics::Labels{{"guid", guid}, {"name", node.name}}.about(node.guid));
    for (const Port& port : topology.ports_of(index)) {
      ports.push_back(
          metrics::Labels{{"guid", guid}, {"port", std::to_string(port.id.number)}, {"name", node.name}}
              .about(node.guid));
    }
  }
  return {std::make_shared<const metrics::LabelRows>(std::move(ports)),
          std::make_shared<const metrics::LabelRows>(std::move(nodes))};
}

bool are_equal(const metrics::LabelRows& one, const metrics::LabelRows& other) {
  return std::equal(one.begin(), one.end(), other.begin(), other.end(),
                    [](const auto& left, const auto& right) { return left.text() == right.text(); });
}

}  // namespace

TopologyLabels LabelCache::of(const std::shared_ptr<const Topology>& topology) {
  return rendered_.of(topology, [&](const TopologyLabels* before) {
    TopologyLabels labels = render_labels(*topology);
    // Old snapshots keep their labels alive, and most changes of the topology leave those as they were.
    if (before != nullptr && are_equal(*labels.ports, *before->ports)) {
      labels.ports = before->ports;
    }
    return labels;
  });
}

}  // namespace ibscope::collectors
