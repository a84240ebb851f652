#pragma once

#include <string_view>
#include <vector>

#include "fabric/model/topology.h"

namespace ibscope {

// A switch's height in the tree. A link to a higher tier is an uplink.
using Tier = unsigned;
constexpr Tier kNoTier = 0;
constexpr Tier kLeafTier = 1;
constexpr Tier kSpineTier = 2;

// "leaf", "spine", and "core" for all above. Empty for kNoTier.
std::string_view tier_name(Tier tier);

// Returns each node's tier. End nodes have kNoTier, and so has every switch of a fabric that is not a tree.
// Remembered links and hosts count, so that a fault moves no switch to another tier.
std::vector<Tier> find_tiers(const Topology& topology);

// The adapters' ports that are linked to a spine or a core.
std::vector<size_t> find_hosts_above_leaves(const Topology& topology, const std::vector<Tier>& tiers);

}  // namespace ibscope
