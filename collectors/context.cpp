#include "collectors/context.h"

namespace ibscope {

LabelledTopology::LabelledTopology(std::shared_ptr<const Topology> source, const HostRule& host_rule,
                                   std::shared_ptr<const ExpectedCabling> expected)
    : topology(std::move(source)), health(*topology, host_rule, std::move(expected)) {
  metrics::LabelRows nodes;
  metrics::LabelRows ports;
  nodes.reserve(topology->nodes().size());
  ports.reserve(topology->ports().size());
  for (size_t index = 0; index < topology->nodes().size(); ++index) {
    const Node& node = topology->nodes()[index];
    const std::string guid = format_guid(node.guid);
    nodes.push_back(metrics::Labels{{"guid", guid}, {"name", node.name}}.about(node.guid));
    for (const Port& port : topology->ports_of(index)) {
      ports.push_back(
          metrics::Labels{{"guid", guid}, {"port", std::to_string(port.id.number)}, {"name", node.name}}
              .about(node.guid));
    }
  }
  node_labels = std::make_shared<const metrics::LabelRows>(std::move(nodes));
  port_labels = std::make_shared<const metrics::LabelRows>(std::move(ports));
}

}  // namespace ibscope
