#include "fabric/congestion/burst_suspects.h"

#include <algorithm>
#include <map>

#include "fabric/congestion/wait_shares.h"

namespace ibscope {
namespace {

// Each further port makes the readings of the others less frequent.
constexpr size_t kMostWatchedFeeders = 3;
constexpr size_t kMostWatchedExits = 6;
// Of a feeder's wait.
constexpr double kPlainFrom = 0.8;

// Whether a stall ends at the next switch, and the means leave open at which exit.
bool is_in_doubt(const std::vector<Pressure>& pressures, const std::vector<WaitShare>& shares) {
  double starts_there = 0;
  double plain = 0;
  for (const WaitShare& share : shares) {
    starts_there += share.share * share.starts_there;
    // A port that is always full looks no different in a fast reading.
    const bool alone = pressures[share.exit].busy && share.share >= kPlainFrom;
    plain += alone || pressures[share.exit].sending() >= kFullFrom ? share.share : 0;
  }
  return starts_there >= 1 - kPlainFrom && plain < kPlainFrom;
}

std::vector<PortId> greatest(const Topology& topology, const std::map<size_t, double>& measures,
                             size_t most) {
  std::vector<std::pair<size_t, double>> ports(measures.begin(), measures.end());
  std::stable_sort(ports.begin(), ports.end(),
                   [](const auto& one, const auto& other) { return one.second > other.second; });
  std::vector<PortId> ids;
  for (size_t rank = 0; rank < std::min(most, ports.size()); ++rank) {
    ids.push_back(topology.ports()[ports[rank].first].id);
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

  std::multimap<double, BurstSuspect, std::greater<>> by_stall;
  for (size_t node = 0; node < topology.nodes().size(); ++node) {
    if (!topology.nodes()[node].is_switch()) {
      continue;
    }
    const std::vector<size_t> all = graph.feeders(node);
    if (std::none_of(all.begin(), all.end(), [&](size_t port) { return pressures[port].stalled(); })) {
      continue;
    }
    std::map<size_t, double> feeders;
    std::map<size_t, double> exits;
    double longest = 0;
    for (const auto& [feeder, shares] : divide_waits(graph, pressures, node)) {
      if (pressures[feeder].stalled() && is_in_doubt(pressures, shares)) {
        feeders[feeder] = pressures[feeder].longest_wait();
        longest = std::max(longest, feeders[feeder]);
        for (const WaitShare& share : shares) {
          exits[share.exit] += share.share * feeders[feeder];
        }
      }
    }
    if (!feeders.empty()) {
      by_stall.emplace(
          longest, BurstSuspect{topology.nodes()[node].guid, greatest(topology, feeders, kMostWatchedFeeders),
                                greatest(topology, exits, kMostWatchedExits)});
    }
  }
  std::vector<BurstSuspect> suspects;
  for (auto& [longest, suspect] : by_stall) {
    suspects.push_back(std::move(suspect));
  }
  return suspects;
}

}  // namespace ibscope
