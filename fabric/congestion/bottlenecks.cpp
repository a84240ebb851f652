// When a root is confirmed
//
// A port that an end node holds back needs no more proof. For any other port, each stalled feeder gives the
// part of its wait that starts there, less an allowance for the doubt about which exit it was. The port is a
// root if that comes to a stall. So a lone candidate needs one stalled feeder, and several equal ones need
// long waits, from feeders that deliver enough to fill them all.

#include "fabric/congestion/bottlenecks.h"

#include <algorithm>
#include <cmath>

#include "fabric/congestion/causes.h"

namespace ibscope {
namespace {

// In stall thresholds. A longer wait makes it no surer which exit is to blame.
constexpr double kLongestCountedWait = 2.5;
// Feeders that wait alike are weighed alike, so each after the first adds little that is new.
constexpr double kWorthOfFurtherFeeder = 0.25;

// The stall share that starts at an exit.
struct Blamed {
  double most = 0;
  double sum = 0;
  bool by_outlying_adapter = false;
  std::optional<double> utilisation_in_bursts = {};

  double total() const { return most + kWorthOfFurtherFeeder * (sum - most); }
};

std::vector<Blamed> sum_blame(const std::vector<Pressure>& pressures, const WaitShares& shares,
                              double stalled) {
  std::vector<double> stalled_bytes(
      pressures.size());  // By exit: what the stalled feeders that it may hold deliver.
  for (size_t feeder = 0; feeder < shares.size(); ++feeder) {
    for (const WaitShare& share : shares[feeder]) {
      stalled_bytes[share.exit] += pressures[feeder].stalled() ? pressures[feeder].bytes() : 0;
    }
  }
  std::vector<Blamed> blamed(pressures.size());
  for (size_t feeder = 0; feeder < shares.size(); ++feeder) {
    const Pressure& held = pressures[feeder];
    for (const WaitShare& share : shares[feeder]) {
      const Pressure& holder = pressures[share.exit];
      const double exits_filled =
          holder.bytes() > 0 ? std::max(1.0, stalled_bytes[share.exit] / holder.bytes()) : 1;
      const double wait = std::min(held.longest_wait(), holder.occupancy()) * share.starts_there;
      const double part =
          share.share * std::sqrt(share.share) * std::min(wait, kLongestCountedWait * stalled * exits_filled);
      Blamed& exit = blamed[share.exit];
      if (held.stalled()) {
        exit.sum += part;
        if (part > exit.most) {
          exit.most = part;
          exit.utilisation_in_bursts = share.utilisation_in_bursts;
        }
      } else if (held.waits_far_more_than_peers && part >= stalled) {
        exit.by_outlying_adapter = true;
      }
    }
  }
  return blamed;
}

bool is_held_by_receiver(const Pressure& pressure, const CongestionThresholds& thresholds) {
  return pressure.stalled() && !pressure.busy &&
         (pressure.utilisation || pressure.longest_wait() > 1 - thresholds.busy);
}

}  // namespace

std::vector<Root> find_bottlenecks(const FlowGraph& graph, const std::vector<Pressure>& pressures,
                                   const WaitShares& shares, const CongestionThresholds& thresholds) {
  const std::vector<Blamed> blamed = sum_blame(pressures, shares, thresholds.stalled);
  std::vector<Root> roots;
  for (size_t port = 0; port < pressures.size(); ++port) {
    if (!graph.peer(port) || !graph.on_switch(port) || pressures[port].blind()) {
      continue;
    }
    // A degraded link is a fault in any case, so an adapter that stands out behind it is proof enough.
    if ((graph.faces_end_node(port) && is_held_by_receiver(pressures[port], thresholds)) ||
        blamed[port].total() >= thresholds.stalled ||
        (blamed[port].by_outlying_adapter && graph.degradation(port))) {
      roots.push_back(
          {.port = port, .evidence = {.utilisation_in_bursts = blamed[port].utilisation_in_bursts}});
      find_cause(graph, pressures, thresholds, roots.back());
    }
  }
  return roots;
}

}  // namespace ibscope
