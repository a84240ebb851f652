// Distance to the nearest host is not enough: spines carry a few hosts, and leaves may carry none. So the
// search starts only from switches that are clearly leaves, and decides for each switch that it meets whether
// that one stands above the switches before it or hangs below them. Where its neighbours allow both, its size
// decides: an empty leaf is cabled like the other leaves, and a core like the other cores.

#include "fabric/analysis/tier_placement.h"

namespace ibscope {
namespace {

constexpr Tier kCoreTier = kSpineTier + 1;

// A switch's cables to the rest of the tree.
struct Trunks {
  size_t cables = 0;
  size_t switches = 0;
};

// Leaves out the neighbours that have hosts and serve no leaves. They are chained to this switch if it is a
// leaf.
Trunks trunks_of(const TreeSwitch& self) {
  const auto is_trunk = [](const TreeSwitch* far) {
    return far->hosts == 0 || (far->tier > kLeafTier && far->leaf_count > 0);
  };
  return {static_cast<size_t>(std::count_if(self.cables.begin(), self.cables.end(), is_trunk)),
          static_cast<size_t>(std::count_if(self.neighbours.begin(), self.neighbours.end(), is_trunk))};
}

// The median of `size`, in which each switch counts by its size, so that many small ones do not decide.
template <typename Size>
size_t usual_size(const TreeSwitches& switches, Size size) {
  std::vector<size_t> sizes;
  for (const TreeSwitch* self : switches) {
    sizes.insert(sizes.end(), size(*self), size(*self));
  }
  std::sort(sizes.begin(), sizes.end());
  return sizes.empty() ? 0 : sizes[sizes.size() / 2];
}

TreeSwitches switches_before(const TreeSwitch& self) {
  TreeSwitches before = self.neighbours;
  std::erase_if(before, [&](const TreeSwitch* other) { return other->distance >= self.distance; });
  return before;
}

const TreeSwitch& with_most_leaves(const TreeSwitches& switches) {
  return **std::max_element(switches.begin(), switches.end(), [](const auto* one, const auto* other) {
    return one->leaf_count < other->leaf_count;
  });
}

// Whether one of `switches` mostly serves other leaves than `leaves`.
bool serve_others_than(const TreeSwitches& switches, const LeafSet& leaves) {
  return std::any_of(switches.begin(), switches.end(), [&](const TreeSwitch* other) {
    return other->leaf_count > 0 && 2 * other->leaves_below.count_shared(leaves) <= other->leaf_count;
  });
}

// Whether the leaves of this switch's spines are far apart without it, as those of different pods are.
bool joins_pods(const TreeSwitch& self) {
  const TreeSwitches spines = switches_before(self);
  LeafSet nearby;
  for (const TreeSwitch* leaf : switches_before(with_most_leaves(spines))) {
    for (const TreeSwitch* spine : leaf->neighbours) {
      nearby.insert(spine->leaves_below);
    }
  }
  return serve_others_than(spines, nearby);
}

// Whether a switch above the spines has far more trunks than any leaf, as a director's spine chips have.
bool is_too_wide_for_leaf(const TreeSwitch& self, Trunks widest_leaf) {
  const auto far_more = [](size_t own, size_t leafs) { return 2 * own >= 3 * leafs && own >= leafs + 2; };
  const Trunks own = trunks_of(self);
  return self.hosts == 0 && own.switches > 1 &&
         (far_more(own.switches, widest_leaf.switches) ||
          (far_more(own.cables, widest_leaf.cables) && 2 * own.cables > self.ports));
}

void place_in_tier(TreeSwitch& self, Trunks widest_leaf) {
  const TreeSwitches before = switches_before(self);
  Tier lowest = UINT32_MAX;
  Tier highest = kNoTier;
  for (const TreeSwitch* neighbour : before) {
    lowest = std::min(lowest, neighbour->tier);
    highest = std::max(highest, neighbour->tier);
  }
  const bool fits_below = lowest == highest && lowest > kLeafTier && self.hops_beyond < lowest &&
                          !(self.distance == 2U && is_too_wide_for_leaf(self, widest_leaf));
  // A core's spines serve different leaves, and a leaf's spines serve the same ones.
  if (fits_below && !serve_others_than(before, with_most_leaves(before).leaves_below)) {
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

// Where each leaf reaches only some of the spines, a leaf with few hosts or none joins different leaves as a
// core does. It is no wider than the other leaves, and either joins no pods or is narrower than the cores.
void lower_false_cores(TreeSwitches cores, Trunks widest_leaf) {
  std::erase_if(cores, [](const TreeSwitch* self) { return self->tier != kCoreTier; });
  const auto could_be_leaf = [&](const TreeSwitch* self) {
    const Trunks own = trunks_of(*self);
    return own.cables <= widest_leaf.cables && own.switches <= widest_leaf.switches;
  };
  TreeSwitches certain = cores;
  std::erase_if(certain, could_be_leaf);
  const TreeSwitches& models = certain.empty() ? cores : certain;
  const Trunks usual{usual_size(models, [](const TreeSwitch& one) { return trunks_of(one).cables; }),
                     usual_size(models, [](const TreeSwitch& one) { return trunks_of(one).switches; })};
  std::erase_if(cores, [&](const TreeSwitch* self) {
    // Without hosts, one trunk fewer is more likely a dead cable.
    const auto far_fewer = [&](size_t own, size_t usuals) {
      return 3 * own <= 2 * usuals && (self->hosts > 0 || own + 2 <= usuals);
    };
    const Trunks own = trunks_of(*self);
    const bool narrow = far_fewer(own.cables, usual.cables) || far_fewer(own.switches, usual.switches);
    const bool leads_to_pod = self->hops_beyond >= kSpineTier;
    return !could_be_leaf(self) || (!narrow && (leads_to_pod || joins_pods(*self)));
  });
  for (TreeSwitch* leaf : cores) {
    leaf->tier = kLeafTier;
    leaf->leaves_below = {};
    leaf->leaf_count = 0;
  }
}

// Whether this is a leaf that was placed too high, because the search reached it by an unusual cable: from
// another leaf, or straight from a core. A switch below several cores that serves nothing, such as a
// director's unused line board, is a spine like the others there.
bool is_misplaced_leaf(const TreeSwitch& self) {
  const bool serves_only_hosts = !self.has_switch_below() && (self.hosts > 0 || self.is_dead_end());
  const bool mostly_to_spines =
      self.tier == kSpineTier && 2 * self.cables_to(kSpineTier) > self.cables.size();
  return self.tier > kLeafTier &&
         (serves_only_hosts || (self.hosts > 0 && self.is_dead_end()) || mostly_to_spines);
}

size_t count_through_neighbours(const TreeSwitch& self) {
  return std::count_if(self.neighbours.begin(), self.neighbours.end(),
                       [](const TreeSwitch* other) { return !other->is_dead_end(); });
}

// An edge switch that is chained to a leaf or two is next to leaves, as a spine is. Returns the spines that
// join so few switches that they may be such edges.
TreeSwitches narrow_spines(TreeSwitches spines) {
  std::erase_if(spines, [](const TreeSwitch* self) { return self->tier != kSpineTier; });
  const size_t usual = usual_size(spines, count_through_neighbours);
  std::erase_if(spines, [&](const TreeSwitch* self) {
    const size_t joined = count_through_neighbours(*self);
    const bool serves_hosts = self->hosts > 0 || joined < self->neighbours.size();
    return (serves_hosts ? 2 : 3) * std::max<size_t>(joined, 1) > usual;
  });
  return spines;
}

}  // namespace

TreeSwitches place_in_tiers(const TreeSwitches& leaves, std::vector<TreeSwitch>& switches) {
  TreeSwitches reached = search_from(leaves, switches);
  Trunks widest_leaf;
  for (size_t index = 0; index < leaves.size(); ++index) {
    leaves[index]->tier = kLeafTier;
    leaves[index]->leaves_below.insert(index);
    leaves[index]->leaf_count = 1;
  }
  const auto place_where = [&](auto is_at) {
    for (TreeSwitch* self : reached) {
      if (is_at(self->distance)) {
        place_in_tier(*self, widest_leaf);
      }
    }
  };
  place_where([](std::optional<size_t> distance) { return distance == 1U; });
  // A leaf with an edge chained to it must not seem to join that edge's leaves to the others.
  for (TreeSwitch* spine : narrow_spines(reached)) {
    if (spine->hosts > 0) {
      spine->leaf_count = 0;
    }
  }
  for (const TreeSwitch* leaf : leaves) {
    const Trunks own = trunks_of(*leaf);
    widest_leaf = {std::max(widest_leaf.cables, own.cables), std::max(widest_leaf.switches, own.switches)};
  }
  place_where([](std::optional<size_t> distance) { return distance == 2U; });
  lower_false_cores(reached, widest_leaf);
  place_where([](std::optional<size_t> distance) { return distance > 2U; });

  TreeSwitches misplaced = reached;
  std::erase_if(misplaced, [](const TreeSwitch* self) { return !is_misplaced_leaf(*self); });
  for (TreeSwitch* leaf : misplaced) {
    leaf->tier = kLeafTier;
  }
  for (TreeSwitch* spine : narrow_spines(reached)) {
    if (!spine->has_switch_above()) {
      spine->tier = kLeafTier;
    }
  }
  return reached;
}

}  // namespace ibscope
