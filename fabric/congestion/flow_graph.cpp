#include "fabric/congestion/flow_graph.h"

#include "fabric/analysis/links.h"

namespace ibscope {

FlowGraph::FlowGraph(const Topology& topology, const TopologyAnalysis* analysis)
    : topology_(topology),
      tiers_(analysis != nullptr ? analysis->tiers : find_tiers(topology)),
      degraded_(analysis != nullptr ? analysis->degraded : find_degraded_links(topology, tiers_)),
      proper_uplink_capacity_(topology.nodes().size()) {
  for (const SwitchUplinks& uplinks :
       analysis != nullptr ? analysis->uplinks : assess_uplinks(topology, tiers_, degraded_, nullptr)) {
    proper_uplink_capacity_[uplinks.node] = static_cast<double>(uplinks.proper_up);
  }
}

std::vector<uint32_t> FlowGraph::peers_in(const Topology& topology) {
  std::vector<bool> in_service;
  for (const Port& end : topology.ports()) {
    in_service.push_back(end.rate && end.link != LinkStatus::kDown && !is_up_but_not_active(end));
  }
  std::vector<uint32_t> peers(in_service.size(), kNoPeer);
  for (size_t port = 0; port < peers.size(); ++port) {
    if (const std::optional<size_t> far = cabled_peer(topology, port);
        far && in_service[port] && in_service[*far]) {
      peers[port] = static_cast<uint32_t>(*far);
    }
  }
  return peers;
}

FlowGraph::Heading FlowGraph::heading(size_t port) const {
  if (!on_switch(port)) {
    return Heading::kUp;
  }
  if (faces_end_node(port)) {
    return Heading::kDown;
  }
  const Tier here = tiers_[topology_.node_index_of(port)];
  const Tier there = tiers_[next_node(port)];
  if (here == there || here == kNoTier || there == kNoTier) {
    return Heading::kAcross;
  }
  return there > here ? Heading::kUp : Heading::kDown;
}

bool FlowGraph::turns_back(size_t feeder, size_t exit) const {
  // An end node may well send from one of its ports to another.
  return on_switch(feeder) ? next_node(exit) == topology_.node_index_of(feeder)
                           : topology_.peer_of(feeder) == exit;
}

bool FlowGraph::can_follow(size_t feeder, size_t exit) const {
  return !turns_back(feeder, exit) && (heading(feeder) != Heading::kDown || heading(exit) != Heading::kUp);
}

std::vector<size_t> FlowGraph::exits(size_t node) const {
  std::vector<size_t> ports;
  for (size_t port = topology_.first_port(node); port < topology_.first_port(node + 1); ++port) {
    if (peer(port)) {
      ports.push_back(port);
    }
  }
  return ports;
}

std::vector<size_t> FlowGraph::feeders(size_t node) const {
  std::vector<size_t> ports = exits(node);
  for (size_t& port : ports) {
    port = topology_.peer_of(port).value();
  }
  return ports;
}

FlowGraph::Siblings FlowGraph::siblings(size_t port) const {
  const Heading way = heading(port);
  const size_t own_end = way == Heading::kDown ? topology_.peer_of(port).value() : port;
  const size_t node = topology_.node_index_of(own_end);
  Siblings siblings;
  double present = 0;
  for (size_t other = topology_.first_port(node); other < topology_.first_port(node + 1); ++other) {
    const std::optional<size_t> far = cabled_peer(topology_, other);
    if (!far ||
        (way == Heading::kAcross ? next_node(other) != next_node(port) : heading(other) != Heading::kUp)) {
      continue;
    }
    if (!peer(other)) {
      siblings.some_lost = true;
      continue;
    }
    present += degraded_[other] ? degraded_[other].proper_rate.bytes_per_second() : capacity(other);
    if (other != own_end) {
      siblings.working.push_back(way == Heading::kDown ? *far : other);
    }
  }
  // Links that were lost before we first looked show only as missing capacity.
  siblings.some_lost =
      siblings.some_lost || (way != Heading::kAcross && present < proper_uplink_capacity_[node]);
  return siblings;
}

}  // namespace ibscope
