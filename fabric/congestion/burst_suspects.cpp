#include "fabric/congestion/burst_suspects.h"

#include <algorithm>
#include <map>

#include "fabric/congestion/pressure.h"

namespace ibscope {
namespace {

// Each further port makes the readings of the others less frequent.
constexpr size_t kMostWatchedFeeders = 3;
constexpr size_t kMostWatchedExits = 6;

template <typename Measure>
std::vector<PortId> greatest(const Topology& topology, std::vector<size_t> ports, size_t most,
                             Measure measure) {
  std::stable_sort(ports.begin(), ports.end(),
                   [&](size_t one, size_t other) { return measure(one) > measure(other); });
  std::vector<PortId> ids;
  for (size_t rank = 0; rank < std::min(most, ports.size()); ++rank) {
    ids.push_back(topology.ports()[ports[rank]].id);
  }
  return ids;
}

}  // namespace

std::vector<BurstSuspect> find_burst_suspects(const FabricRates& rates,
                                              const CongestionThresholds& thresholds,
                                              const TopologyAnalysis* analysis) {
  const Topology& topology = *rates.topology;
  const FlowGraph graph(topology, analysis);
  const std::vector<Pressure> pressures = read_pressures(graph, rates, thresholds);
  const auto stall = [&](size_t port) { return pressures[port].stall_share.value_or(0); };
  const auto occupancy = [&](size_t port) { return pressures[port].utilisation.value_or(0) + stall(port); };

  std::multimap<double, BurstSuspect, std::greater<>> by_stall;
  for (size_t node = 0; node < topology.nodes().size(); ++node) {
    if (!topology.nodes()[node].is_switch()) {
      continue;
    }
    std::vector<size_t> exits = graph.exits(node);
    std::vector<size_t> feeders = graph.feeders(node);
    std::erase_if(feeders, [&](size_t feeder) {
      return !pressures[feeder].stalled() || std::any_of(exits.begin(), exits.end(), [&](size_t exit) {
        return graph.can_follow(feeder, exit) && (pressures[exit].busy || stall(exit) >= stall(feeder));
      });
    });
    std::erase_if(exits, [&](size_t exit) {
      return !pressures[exit].carries_traffic() ||
             std::none_of(feeders.begin(), feeders.end(),
                          [&](size_t feeder) { return graph.can_follow(feeder, exit); });
    });
    if (!exits.empty()) {
      double longest = 0;
      for (const size_t feeder : feeders) {
        longest = std::max(longest, stall(feeder));
      }
      by_stall.emplace(longest, BurstSuspect{topology.nodes()[node].guid,
                                             greatest(topology, feeders, kMostWatchedFeeders, stall),
                                             greatest(topology, exits, kMostWatchedExits, occupancy)});
    }
  }
  std::vector<BurstSuspect> suspects;
  for (auto& [longest, suspect] : by_stall) {
    suspects.push_back(std::move(suspect));
  }
  return suspects;
}

}  // namespace ibscope
