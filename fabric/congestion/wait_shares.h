#pragma once

#include <vector>

#include "fabric/congestion/pressure.h"

namespace ibscope {

// The part of a feeder's wait that is put down to one exit of the switch that it sends to.
struct WaitShare {
  size_t exit = 0;
  double share = 0;
  // How much of that starts at the exit. The rest it only passes on, because it waits itself.
  double starts_there = 0;
  std::optional<double> utilisation_in_bursts = {};
};

// By feeder, the likeliest exit first. Slight shares are left out. A port has none if it is known not to
// stall, if it faces an end node, or if no exit can explain its wait.
using WaitShares = std::vector<std::vector<WaitShare>>;

// `bursts` may be null.
WaitShares divide_waits(const FlowGraph& graph, const std::vector<Pressure>& pressures,
                        const BurstReport* bursts);

}  // namespace ibscope
