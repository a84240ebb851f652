#pragma once

#include <string>

#include "fabric/model/topology.h"

// Nodes and ports as reports name them.
namespace ibscope {

// The node's name, or its GUID if it has none.
std::string node_words(const Node& node);
// "leaf-1 port 3"
std::string port_words(const Topology& topology, size_t port);
// "leaf-1 port 3 (to node-7 port 1)"
std::string port_and_peer_words(const Topology& topology, size_t port);

}  // namespace ibscope
