#include "fabric/model/display_names.h"

#include <fmt/format.h>

namespace ibscope {

std::string node_words(const Node& node) {
  return node.name.empty() ? format_guid(node.guid) : node.name;
}

std::string port_words(const Topology& topology, size_t port) {
  return fmt::format("{} port {}", node_words(topology.node_of(port)), topology.ports()[port].id.number);
}

std::string port_and_peer_words(const Topology& topology, size_t port) {
  const std::optional<size_t> peer = topology.peer_of(port);
  return peer ? fmt::format("{} (to {})", port_words(topology, port), port_words(topology, *peer))
              : port_words(topology, port);
}

}  // namespace ibscope
