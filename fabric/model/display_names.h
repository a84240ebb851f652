#pragma once

#include <string>

#include "fabric/model/topology.h"

// The one rule by which messages, tables and alerts name nodes and ports.
namespace ibscope {

// Returns the topology with Node::display_name set for each node that its `name` does not identify:
//
//   a shared or factory name   Quantum Mellanox Technologies [a00050]
//   an unnamed adapter         adapter on leaf-1 port 3 [10f3c2]
//   no name at all             0x0002c90300a00050
//
// The brackets hold the end of the GUID: six digits, or as many as set it apart in the whole fabric. They
// come last, so that a table which must cut a name can keep them.
Topology with_display_names(const Topology& topology);

// The node's display name.
std::string node_words(const Node& node);
// The display name of the port's node, for a sentence that also names the other end of the port's link.
std::string peer_words(const Topology& topology, size_t port);
// "leaf-1 port 3"
std::string port_words(const Topology& topology, size_t port);
// "leaf-1 port 3 (to node-7 port 1)"
std::string port_and_peer_words(const Topology& topology, size_t port);
// "leaf-1 port 3 to node-7 port 1"
std::string link_words(const Topology& topology, size_t port);

// Returns "leaf01" for "MF0;leaf01:MQM8700/U1", as the page shows it. Names that differ only in the rest
// count as shared.
std::string without_switch_model(std::string_view name);

}  // namespace ibscope
