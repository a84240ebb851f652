#include "fabric/analysis/tiers.h"

#include <algorithm>
#include <bit>

#include "fabric/analysis/links.h"

// Distance to the nearest host is not enough: spines carry a few hosts, and leaves may carry none. So the
// search starts only from switches that are clearly leaves, and decides for each switch that it meets whether
// that one stands above the switches before it or hangs below them.
namespace ibscope {
namespace {

// A set of the leaves from which the search starts.
class LeafSet {
 public:
  void insert(size_t leaf) {
    words_.resize(std::max(words_.size(), leaf / 64 + 1));
    words_[leaf / 64] |= uint64_t{1} << leaf % 64;
  }

  void insert(const LeafSet& other) {
    words_.resize(std::max(words_.size(), other.words_.size()));
    for (size_t word = 0; word < other.words_.size(); ++word) {
      words_[word] |= other.words_[word];
    }
  }

  size_t count_shared(const LeafSet& other) const {
    size_t count = 0;
    for (size_t word = 0; word < std::min(words_.size(), other.words_.size()); ++word) {
      count += std::popcount(words_[word] & other.words_[word]);
    }
    return count;
  }

  size_t size() const { return count_shared(*this); }

 private:
  std::vector<uint64_t> words_;
};

struct TreeSwitch {
  size_t node = 0;
  size_t hosts = 0;
  std::vector<TreeSwitch*> cables = {};      // The far switch of each cable, except loopbacks.
  std::vector<TreeSwitch*> neighbours = {};  // `cables` without duplicates.
  size_t hosts_next_door = 0;

  std::optional<size_t> distance = {};  // From the nearest clear leaf.
  size_t hops_beyond = 0;               // How much further the search goes behind this switch.
  Tier tier = kNoTier;
  LeafSet leaves_below = {};
  size_t leaf_count = 0;
  LeafSet leaves_in_reach = {};  // The leaves reached by going up and then down.

  size_t cables_to(Tier other) const {
    return std::count_if(cables.begin(), cables.end(),
                         [&](const TreeSwitch* far) { return far->tier == other; });
  }
};

std::vector<TreeSwitch> switch_graph(const Topology& topology) {
  std::vector<TreeSwitch> switches;
  std::vector<size_t> switch_of_node(topology.nodes().size());
  for (size_t node = 0; node < topology.nodes().size(); ++node) {
    if (topology.nodes()[node].is_switch()) {
      switch_of_node[node] = switches.size();
      switches.push_back({.node = node});
    }
  }
  for (TreeSwitch& self : switches) {
    for (size_t port = topology.first_port(self.node); port < topology.first_port(self.node + 1); ++port) {
      const std::optional<size_t> peer = cabled_peer(topology, port);
      if (!peer || topology.node_index_of(*peer) == self.node) {
        continue;
      }
      if (topology.node_of(*peer).is_switch()) {
        self.cables.push_back(&switches[switch_of_node[topology.node_index_of(*peer)]]);
      }
      self.hosts += topology.node_of(*peer).kind == NodeKind::kAdapter ? 1 : 0;
    }
    self.neighbours = self.cables;
    std::sort(self.neighbours.begin(), self.neighbours.end());
    self.neighbours.erase(std::unique(self.neighbours.begin(), self.neighbours.end()), self.neighbours.end());
    for (TreeSwitch* neighbour : self.neighbours) {
      neighbour->hosts_next_door += self.hosts;
    }
  }
  return switches;
}

// Whether a switch looks like a spine: its neighbours carry more hosts than their neighbours do, on average.
// That holds however many hosts the spine carries itself.
bool is_amid_leaves(const TreeSwitch& self) {
  size_t sum = 0;
  for (const TreeSwitch* neighbour : self.neighbours) {
    sum += neighbour->hosts_next_door;
  }
  return self.hosts_next_door * self.neighbours.size() > sum;
}

// Returns the switches that are clearly leaves: not amid leaves, and with more than half as many hosts as the
// median host's switch.
std::vector<TreeSwitch*> clear_leaves(std::vector<TreeSwitch>& switches) {
  std::vector<TreeSwitch*> leaves;
  std::vector<size_t> hosts_beside_each_host;
  for (TreeSwitch& self : switches) {
    if (self.hosts > 0 && !is_amid_leaves(self)) {
      leaves.push_back(&self);
      hosts_beside_each_host.insert(hosts_beside_each_host.end(), self.hosts, self.hosts);
    }
  }
  std::sort(hosts_beside_each_host.begin(), hosts_beside_each_host.end());
  std::erase_if(leaves, [&](const TreeSwitch* leaf) {
    return 2 * leaf->hosts <= hosts_beside_each_host[(hosts_beside_each_host.size() - 1) / 2];
  });
  return leaves;
}

// Searches breadth first from the leaves in `order`. Returns the switches reached, nearest first.
std::vector<TreeSwitch*> search_from(std::vector<TreeSwitch*> order) {
  for (TreeSwitch* leaf : order) {
    leaf->distance = 0;
  }
  for (size_t next = 0; next < order.size(); ++next) {
    for (TreeSwitch* neighbour : order[next]->neighbours) {
      if (!neighbour->distance) {
        neighbour->distance = *order[next]->distance + 1;
        order.push_back(neighbour);
      }
    }
  }
  std::for_each(order.rbegin(), order.rend(), [](TreeSwitch* self) {
    for (const TreeSwitch* neighbour : self->neighbours) {
      if (neighbour->distance > self->distance) {
        self->hops_beyond = std::max(self->hops_beyond, neighbour->hops_beyond + 1);
      }
    }
  });
  return order;
}

// Tells a core from a leaf with no hosts: a core's spines serve different leaves, and a leaf's spines serve
// the same ones.
bool serve_different_leaves(const std::vector<const TreeSwitch*>& switches) {
  const TreeSwitch* widest = *std::max_element(
      switches.begin(), switches.end(),
      [](const auto* one, const auto* other) { return one->leaf_count < other->leaf_count; });
  return std::any_of(switches.begin(), switches.end(), [&](const TreeSwitch* other) {
    return other->leaf_count > 0 &&
           2 * other->leaves_below.count_shared(widest->leaves_below) <= other->leaf_count;
  });
}

void place_in_tier(TreeSwitch& self) {
  std::vector<const TreeSwitch*> before;
  Tier lowest = UINT32_MAX;
  Tier highest = kNoTier;
  for (const TreeSwitch* neighbour : self.neighbours) {
    if (neighbour->distance < self.distance) {
      before.push_back(neighbour);
      lowest = std::min(lowest, neighbour->tier);
      highest = std::max(highest, neighbour->tier);
    }
  }
  const bool fits_below = lowest == highest && lowest > kLeafTier && self.hops_beyond < lowest;
  if (fits_below && !serve_different_leaves(before)) {
    self.tier = lowest - 1;
    return;
  }
  self.tier = lowest + 1;
  for (const TreeSwitch* neighbour : before) {
    if (neighbour->tier == lowest) {
      self.leaves_below.insert(neighbour->leaves_below);
    }
  }
  self.leaf_count = self.leaves_below.size();
}

// Whether this is a leaf that was placed too high, because the search reached it by an unusual cable: from
// another leaf, or straight from a core.
bool is_misplaced_leaf(const TreeSwitch& self) {
  const bool has_switch_below = std::any_of(self.neighbours.begin(), self.neighbours.end(),
                                            [&](const TreeSwitch* other) { return other->tier < self.tier; });
  const bool dead_end_with_hosts = self.hosts > 0 && self.neighbours.size() == 1;
  const bool mostly_to_spines =
      self.tier == kSpineTier && 2 * self.cables_to(kSpineTier) > self.cables.size();
  return self.tier > kLeafTier && (!has_switch_below || dead_end_with_hosts || mostly_to_spines);
}

// Counts the ordered pairs of clear leaves that have a common switch above them. In a tree, all pairs do.
size_t count_joined_leaves(std::vector<TreeSwitch*> switches) {
  std::sort(switches.begin(), switches.end(),
            [](const auto* one, const auto* other) { return one->tier > other->tier; });
  size_t pairs = 0;
  for (TreeSwitch* self : switches) {
    self->leaves_in_reach = self->leaves_below;
    for (const TreeSwitch* neighbour : self->neighbours) {
      if (neighbour->tier > self->tier) {
        self->leaves_in_reach.insert(neighbour->leaves_in_reach);
      }
    }
    pairs += self->distance == 0U ? self->leaves_in_reach.size() : 0;
  }
  return pairs;
}

// In a tree, few cables stay within a tier, most hosts are on leaves, and most leaves are joined from above.
// Meshes, tori and dragonflies fail at least one test; a tree with a few odd cables and hosts passes.
bool forms_tree(const std::vector<TreeSwitch*>& switches, size_t clear_leaf_count) {
  size_t cables = 0;
  size_t cables_within_tier = 0;
  size_t hosts = 0;
  size_t hosts_on_leaves = 0;
  for (const TreeSwitch* self : switches) {
    cables += self->cables.size();
    cables_within_tier += self->cables_to(self->tier);
    hosts += self->hosts;
    hosts_on_leaves += self->tier == kLeafTier ? self->hosts : 0;
  }
  return switches.size() <= 2 ||
         (4 * cables_within_tier <= cables && 3 * hosts_on_leaves >= 2 * hosts &&
          3 * count_joined_leaves(switches) >= 2 * clear_leaf_count * clear_leaf_count);
}

}  // namespace

std::string_view tier_name(Tier tier) {
  if (tier > kSpineTier) {
    return "core";
  }
  if (tier == kNoTier) {
    return "";
  }
  return tier == kLeafTier ? "leaf" : "spine";
}

std::vector<Tier> find_tiers(const Topology& topology) {
  std::vector<TreeSwitch> switches = switch_graph(topology);
  const std::vector<TreeSwitch*> leaves = clear_leaves(switches);
  const std::vector<TreeSwitch*> reached = search_from(leaves);
  for (size_t index = 0; index < leaves.size(); ++index) {
    leaves[index]->tier = kLeafTier;
    leaves[index]->leaves_below.insert(index);
    leaves[index]->leaf_count = 1;
  }
  for (size_t index = leaves.size(); index < reached.size(); ++index) {
    place_in_tier(*reached[index]);
  }
  std::vector<TreeSwitch*> misplaced = reached;
  std::erase_if(misplaced, [](const TreeSwitch* self) { return !is_misplaced_leaf(*self); });
  for (TreeSwitch* leaf : misplaced) {
    leaf->tier = kLeafTier;
  }

  std::vector<Tier> tiers(topology.nodes().size(), kNoTier);
  if (forms_tree(reached, leaves.size())) {
    for (const TreeSwitch* self : reached) {
      tiers[self->node] = self->tier;
    }
  }
  return tiers;
}

std::vector<size_t> find_hosts_above_leaves(const Topology& topology, const std::vector<Tier>& tiers) {
  std::vector<size_t> ports;
  for (size_t port = 0; port < topology.ports().size(); ++port) {
    const std::optional<size_t> peer = live_peer(topology, port);
    if (peer && topology.node_of(port).kind == NodeKind::kAdapter &&
        tiers[topology.node_index_of(*peer)] > kLeafTier) {
      ports.push_back(port);
    }
  }
  return ports;
}

}  // namespace ibscope
