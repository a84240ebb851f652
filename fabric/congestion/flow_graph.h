#pragma once

#include <optional>
#include <vector>

#include "fabric/analysis/analysed_topology.h"

namespace ibscope {

// Which way traffic can flow through a fabric. A switch's "exits" are its own ports, and its "feeders" are
// the ports that send to it.
class FlowGraph {
 public:
  enum class Heading : uint8_t { kUp, kDown, kAcross };

  // The other links that could carry a link's traffic, as their sending ports.
  struct Siblings {
    std::vector<size_t> working;
    bool some_lost = false;
  };

  // If `analysis` is null, it is computed from the topology alone.
  FlowGraph(const Topology& topology, const TopologyAnalysis* analysis);

  const Topology& topology() const { return topology_; }
  // The far end of a link that may be carrying data.
  std::optional<size_t> peer(size_t port) const {
    return peers_[port] == kNoPeer ? std::nullopt : std::optional<size_t>(peers_[port]);
  }
  bool on_switch(size_t port) const { return topology_.node_of(port).is_switch(); }
  const Degradation& degradation(size_t port) const { return degraded_[port]; }

  // The methods below take only ports that have a peer.
  size_t next_node(size_t port) const { return topology_.node_index_of(topology_.peer_of(port).value()); }
  bool faces_end_node(size_t port) const { return !topology_.nodes()[next_node(port)].is_switch(); }
  double capacity(size_t port) const { return topology_.ports()[port].rate.value().bytes_per_second(); }
  Heading heading(size_t port) const;

  // Whether `exit`, on the switch that `feeder` sends to, leads back to where the traffic came from.
  bool turns_back(size_t feeder, size_t exit) const;
  // Whether traffic from `feeder` can leave by `exit`. It never turns back, and in a tree it never goes down
  // and then up.
  bool can_follow(size_t feeder, size_t exit) const;

  // Both leave out ports that have no peer.
  std::vector<size_t> exits(size_t node) const;
  std::vector<size_t> feeders(size_t node) const;

  // In a tree, the lower switch's other uplinks, in the same direction. Otherwise the parallel links.
  Siblings siblings(size_t port) const;

 private:
  static constexpr uint32_t kNoPeer = UINT32_MAX;

  static std::vector<uint32_t> peers_in(const Topology& topology);

  const Topology& topology_;
  std::vector<uint32_t> peers_ = peers_in(topology_);
  std::vector<Tier> tiers_;
  std::vector<Degradation> degraded_;
  std::vector<double> proper_uplink_capacity_;  // For each node.
};

}  // namespace ibscope
