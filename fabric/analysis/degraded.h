#pragma once

#include <vector>

#include "fabric/analysis/tiers.h"

namespace ibscope {

// Why a link that is up carries less than it should. Both ends of the link get the same value.
struct Degradation {
  bool width = false;  // Both ends have a greater width enabled.
  bool speed = false;  // Both ends have a greater speed enabled.
  // Neither of those, but most of a switch's links to the same tier and model of switch are faster.
  bool slower_than_siblings = false;
  // Not a fault, and none of the above is set: the link runs at half of what its ends have enabled, as most
  // adapters of its model do.
  bool usual_for_model = false;
  LinkRate proper_rate = {};  // Only if one of the above is set.

  explicit operator bool() const { return width || speed || slower_than_siblings; }
  // Returns the names that the `reason` label and the API use.
  std::vector<std::string_view> reasons() const;
  // Returns what to do about it, as a sentence.
  std::string_view remedy() const;
};

// Returns one entry for each port.
std::vector<Degradation> find_degraded_links(const Topology& topology, const std::vector<Tier>& tiers);

}  // namespace ibscope
