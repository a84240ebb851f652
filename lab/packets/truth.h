#pragma once

#include <string_view>

#include "lab/packets/simulation.h"

namespace ibscope::packets {

// Shares of one port's time. Naming a link is right from the first, and a root must be found if it holds a
// switch's port for the second.
constexpr double kRightFrom = 0.05;
constexpr double kNeededFrom = 0.06;

struct TrueRoot {
  std::string_view cause;
  double longest_hold = 0;  // Of a switch's port.
  double waiting = 0;       // All that is blamed on it, in ports.

  bool needed() const { return longest_hold >= kNeededFrom; }
};

// Returns the links that it is right to name. The cause is what was done to the link, or else where its
// packets went and how many its siblings carried.
std::map<size_t, TrueRoot> true_roots(const Network& network, const std::vector<LinkRecord>& records);

}  // namespace ibscope::packets
