// When a root is confirmed
//
// A port that an end node holds back needs no more proof. For any other port, each stalled feeder gives the
// part of its wait that starts there, less an allowance for the doubt about which exit it was. The port is a
// root if that comes to a stall. So a lone candidate needs one stalled feeder, and several equal ones need
// more.
//
// Many full exits, such as the uplinks of a crowded leaf, each get only a small part. They are all roots if
// the wait is long, and the stalled feeders deliver most of what they all send.

#include "fabric/congestion/bottlenecks.h"

#include <algorithm>
#include <cmath>

#include "fabric/congestion/causes.h"

namespace ibscope {
namespace {

// In stall thresholds. A longer wait makes it no surer which exit is to blame.
constexpr double kLongestCountedWait = 2.5;
// Feeders that wait alike are weighed alike, so each after the first adds little that is new.
constexpr double kWorthOfFurtherFeeder = 0.2;
// Of what the full exits send.
constexpr double kMostOfTheirTraffic = 0.8;

// The stall share that starts at an exit.
struct Blamed {
  double stalled_bytes = 0;  // What the stalled feeders deliver that it may hold up.
  double most = 0;
  double sum = 0;
  bool by_outlying_adapter = false;
  bool among_many_full = false;
  std::optional<double> utilisation_in_bursts = {};

  double total() const { return most + kWorthOfFurtherFeeder * (sum - most); }

  void add(const Pressure& held, const Pressure& holder, const WaitShare& share, double stalled) {
    const double exits_filled = holder.bytes() > 0 ? std::max(1.0, stalled_bytes / holder.bytes()) : 1;
    const double wait = std::min(held.longest_wait(), holder.occupancy()) * share.starts_there;
    const double part =
        share.share * std::sqrt(share.share) * std::min(wait, kLongestCountedWait * stalled * exits_filled);
    if (!held.stalled()) {
      by_outlying_adapter = by_outlying_adapter || (held.waits_far_more_than_peers && part >= stalled);
      return;
    }
    among_many_full = among_many_full || (holder.busy && wait >= kLongestCountedWait * stalled &&
                                          exits_filled * share.share >= kMostOfTheirTraffic);
    sum += part;
    if (part > most) {
      most = part;
      utilisation_in_bursts = share.utilisation_in_bursts;
    }
  }
};

bool is_held_by_receiver(const Pressure& pressure, const CongestionThresholds& thresholds) {
  return pressure.stalled() && !pressure.busy &&
         (pressure.utilisation || pressure.longest_wait() > 1 - thresholds.busy);
}

}  // namespace

std::vector<Root> find_bottlenecks(const FlowGraph& graph, const std::vector<Pressure>& pressures,
                                   const CongestionThresholds& thresholds, size_t node,
                                   const std::vector<FeederWait>& waits) {
  const size_t first = graph.topology().first_port(node);
  std::vector<Blamed> blamed(graph.topology().first_port(node + 1) - first);
  for (const auto& [feeder, shares] : waits) {
    for (const WaitShare& share : shares) {
      blamed[share.exit - first].stalled_bytes += pressures[feeder].stalled() ? pressures[feeder].bytes() : 0;
    }
  }
  for (const auto& [feeder, shares] : waits) {
    for (const WaitShare& share : shares) {
      blamed[share.exit - first].add(pressures[feeder], pressures[share.exit], share, thresholds.stalled);
    }
  }

  std::vector<Root> roots;
  for (const size_t port : graph.exits(node)) {
    const Blamed& blame = blamed[port - first];
    // A degraded link is a fault in any case, so an adapter that stands out behind it is proof enough.
    const bool holds_feeders = blame.total() >= thresholds.stalled || blame.among_many_full ||
                               (blame.by_outlying_adapter && graph.degradation(port));
    if ((holds_feeders && !pressures[port].blind()) ||
        (graph.faces_end_node(port) && is_held_by_receiver(pressures[port], thresholds))) {
      roots.push_back({.port = port, .evidence = {.utilisation_in_bursts = blame.utilisation_in_bursts}});
      find_cause(graph, pressures, thresholds, roots.back());
    }
  }
  return roots;
}

}  // namespace ibscope
