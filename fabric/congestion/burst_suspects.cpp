#include "fabric/congestion/burst_suspects.h"

#include <algorithm>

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

// The doubt is that of the means alone, or a switch would no longer be watched once its bursts had been seen.
void BurstSuspects::consider(size_t node, const std::vector<FeederWait>& waits) {
  const std::vector<size_t> feeders = coincidences_.empty() ? std::vector<size_t>() : graph_.feeders(node);
  if (std::any_of(feeders.begin(), feeders.end(), [this](size_t port) {
        return coincidences_.contains(graph_.topology().ports()[port].id);
      })) {
    consider_means(node, divide_waits(graph_, pressures_, node));
  } else {
    consider_means(node, waits);
  }
}

void BurstSuspects::consider_means(size_t node, const std::vector<FeederWait>& waits) {
  const Topology& topology = graph_.topology();
  std::map<size_t, double> feeders;
  std::map<size_t, double> exits;
  double longest = 0;
  for (const auto& [feeder, shares] : waits) {
    if (pressures_[feeder].stalled() && is_in_doubt(pressures_, shares)) {
      feeders[feeder] = pressures_[feeder].longest_wait();
      longest = std::max(longest, feeders[feeder]);
      for (const WaitShare& share : shares) {
        exits[share.exit] += share.share * feeders[feeder];
      }
    }
  }
  if (!feeders.empty()) {
    by_stall_.emplace(
        longest, BurstSuspect{topology.nodes()[node].guid, greatest(topology, feeders, kMostWatchedFeeders),
                              greatest(topology, exits, kMostWatchedExits)});
  }
}

std::vector<BurstSuspect> BurstSuspects::take() && {
  std::vector<BurstSuspect> suspects;
  suspects.reserve(by_stall_.size());
  for (auto& [longest, suspect] : by_stall_) {
    suspects.push_back(std::move(suspect));
  }
  return suspects;
}

}  // namespace ibscope
