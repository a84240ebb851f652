#include "fabric/discovery/replacement.h"

#include <map>
#include <set>

namespace ibscope {
namespace {

// What has become of the far ends of a missing node's cables.
struct FormerPeers {
  size_t elsewhere = 0;       // They lead to another node.
  size_t waiting = 0;         // They answer, and lead nowhere else.
  size_t missing = 0;         // They are missing too.
  bool to_same_kind = false;  // One of them leads to another node of the missing one's kind.
  // For each such node, the cables that it has in the ports of the same numbers.
  std::map<Guid, size_t> in_same_ports;

  // The node that has most of the cables in the same ports.
  std::optional<Guid> successor() const {
    for (const auto& [guid, cables] : in_same_ports) {
      if (2 * cables > elsewhere + waiting) {
        return guid;
      }
    }
    return std::nullopt;
  }

  // Peers that are missing say nothing, so it then takes a node of the same kind: a host in the port of a
  // dead switch's only uplink does not replace that switch.
  bool show_replacement() const {
    return successor() || (elsewhere > 0 && waiting == 0 && (missing == 0 || to_same_kind));
  }
};

// Whether the link stays within the node's box: a loopback, or the link to a switch's aggregation node.
bool stays_in_box(const Topology& topology, size_t port, size_t peer) {
  return topology.node_index_of(peer) == topology.node_index_of(port) ||
         topology.node_of(peer).kind == NodeKind::kAggregation;
}

FormerPeers former_peers(const Topology& topology, size_t node) {
  FormerPeers peers;
  for (size_t port = topology.first_port(node); port < topology.first_port(node + 1); ++port) {
    const std::optional<size_t> peer = topology.peer_of(port);
    if (!peer || stays_in_box(topology, port, *peer)) {
      continue;
    }
    const size_t taker = topology.peer_of(*peer).value_or(port);
    if (topology.node_index_of(taker) == node) {
      ++(topology.node_of(*peer).presence == Presence::kLeft ? peers.missing : peers.waiting);
      continue;
    }
    ++peers.elsewhere;
    if (topology.node_of(taker).kind == topology.nodes()[node].kind) {
      peers.to_same_kind = true;
      if (topology.ports()[taker].id.number == topology.ports()[port].id.number) {
        ++peers.in_same_ports[topology.node_of(taker).guid];
      }
    }
  }
  return peers;
}

// Points the far end of a replaced node's link at the successor's port, or at nothing.
void hand_over_link(const Port& old, Port& far, Port* successors) {
  far.link = LinkStatus::kDown;
  far.peer = successors != nullptr ? std::optional(successors->id) : std::nullopt;
  if (successors != nullptr && !successors->peer) {
    successors->link = LinkStatus::kDown;
    successors->peer = far.id;
    successors->rate = old.rate;
    successors->missing_since = old.missing_since;
  }
}

}  // namespace

std::optional<Topology> without_replaced_nodes(const Topology& topology) {
  std::map<size_t, std::optional<Guid>> successors;
  std::set<Guid> gone;
  for (size_t node = 0; node < topology.nodes().size(); ++node) {
    if (topology.nodes()[node].presence != Presence::kLeft) {
      continue;
    }
    if (const FormerPeers peers = former_peers(topology, node); peers.show_replacement()) {
      successors[node] = peers.successor();
      gone.insert(topology.nodes()[node].guid);
    }
  }
  if (gone.empty()) {
    return std::nullopt;
  }

  std::vector<Port> ports = topology.ports();
  for (const auto& [node, successor] : successors) {
    for (size_t port = topology.first_port(node); port < topology.first_port(node + 1); ++port) {
      const std::optional<size_t> peer = topology.peer_of(port);
      if (!peer || topology.peer_of(*peer) != port || gone.contains(topology.node_of(*peer).guid)) {
        continue;
      }
      if (stays_in_box(topology, port, *peer)) {
        gone.insert(topology.node_of(*peer).guid);
        continue;
      }
      const Port& old = topology.ports()[port];
      const std::optional<size_t> heir =
          successor ? topology.find_port({*successor, old.id.number}) : std::nullopt;
      hand_over_link(old, ports[*peer], heir ? &ports[*heir] : nullptr);
    }
  }
  std::vector<Node> nodes = topology.nodes();
  std::erase_if(nodes, [&](const Node& node) { return gone.contains(node.guid); });
  return Topology(std::move(nodes), std::move(ports));
}

}  // namespace ibscope
