#pragma once

#include <optional>

#include "fabric/model/topology.h"

namespace ibscope {

// The other end of a port's link, up or remembered, unless that end has been cabled elsewhere since.
inline std::optional<size_t> cabled_peer(const Topology& topology, size_t port) {
  const std::optional<size_t> peer = topology.peer_of(port);
  return peer && topology.peer_of(*peer) == port ? peer : std::nullopt;
}

// The other end of a link that is physically up.
inline std::optional<size_t> live_peer(const Topology& topology, size_t port) {
  return topology.ports()[port].link == LinkStatus::kUp ? topology.peer_of(port) : std::nullopt;
}

// Whether the link is physically up, but no subnet manager has brought it into service.
inline bool is_up_but_not_active(const Port& port) {
  return port.link == LinkStatus::kUp && port.state != PortState::kActive &&
         port.state != PortState::kUnknown;
}

}  // namespace ibscope
