#pragma once

#include <map>
#include <vector>

#include "fabric/bursts/burst_report.h"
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

struct FeederWait {
  size_t feeder = 0;
  // The likeliest exit first, and slight shares left out. Empty if no exit can explain the wait.
  std::vector<WaitShare> shares = {};
};

using Coincidences = std::map<PortId, std::map<PortId, const Coincidence*>>;  // By feeder, then by exit.

Coincidences index_coincidences(const BurstReport& bursts);

// Returns an entry for each feeder of the switch that carries traffic and is not known to be free of stalls.
std::vector<FeederWait> divide_waits(const FlowGraph& graph, const std::vector<Pressure>& pressures,
                                     size_t node, const Coincidences& coincidences = {});

}  // namespace ibscope
