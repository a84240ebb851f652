// How a feeder's wait is divided among the exits
//
// A feeder waits only while its packets are queued at some exit of the next switch. Counters do not say at
// which, so each exit that it can reach gets a weight, from reasons that hold however often the traffic
// pauses:
//
//  - A step of a job lasts as long as its fullest link needs, so queues stand where the load is highest. The
//    weight rises steeply with the exit's load. A wait is surer proof of a queue, and counts double.
//  - A feeder that one exit holds up has packets for no longer than that exit has.
//  - An exit that sends just what one feeder delivers probably carries only that feeder's flows.
//  - A root's traffic comes through the feeders that it holds up.
//  - With fast readings: the exit had packets in the very moments when the feeder waited.
//
// None of these is certain, so each is a factor and not a test. The factors are round numbers, chosen on the
// packet model in lab/packets.

#include "fabric/congestion/wait_shares.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ibscope {
namespace {

// Two readings of the same traffic differ by less than this share of it.
constexpr double kReadingError = 0.03;
constexpr double kSlightShare = 0.01;
// An exit with 15% more load than another is twice as likely.
constexpr double kLoadPower = 5;
// An exit that had no packets in 8% of a feeder's waits is half as likely.
constexpr double kCoincidencePower = 8;
// For an exit that sends just what this feeder delivers, and just what another does.
constexpr double kForOwnFlows = 8;
constexpr double kForOtherFlows = 0.5;
// Of the exits with less than this share of the greatest weight, each counts this much of the one before. On
// a large switch, many half-loaded exits would otherwise outweigh a full one.
constexpr double kLessLikelyExit = 0.75;
// Of the time in which an exit has packets. A port that is held back still sends for most of that time, so
// even a modest wait means that the buffer beyond it is always full.
constexpr double kOnlyPassesOnFrom = 0.2;

// How an exit spends its time: on the whole or, if they were watched together, while a feeder waits.
struct ExitTime {
  double sending = 0;
  double waiting = 0;
  bool watched = false;
};

class SwitchWaits {
 public:
  SwitchWaits(const FlowGraph& graph, const std::vector<Pressure>& pressures,
              const Coincidences& coincidences, size_t node)
      : graph_(graph), pressures_(pressures), coincidences_(coincidences), feeders_(graph.feeders(node)) {
    std::copy_if(feeders_.begin(), feeders_.end(), std::back_inserter(waiting_),
                 [&](size_t port) { return pressures[port].may_be_held(); });
    if (!waiting_.empty()) {
      for (const size_t port : graph.exits(node)) {
        exits_.push_back(describe_exit(port));
      }
    }
  }

  std::vector<FeederWait> divide() const {
    std::vector<FeederWait> waits;
    waits.reserve(waiting_.size());
    for (const size_t feeder : waiting_) {
      waits.push_back({feeder, divide(feeder)});
    }
    return waits;
  }

 private:
  struct Exit {
    size_t port = 0;
    // The most of its traffic that can come through waiting feeders.
    double fed_by_waiting = 0;
    // Of the exits with its load, the share that may only carry on the flows of a feeder that does not stall.
    double continues_free_feeder = 0;
  };

  bool sends_the_same(size_t feeder, size_t exit) const {
    return std::abs(pressures_[feeder].bytes() - pressures_[exit].bytes()) <
           kReadingError * pressures_[exit].bytes();
  }

  Exit describe_exit(size_t port) const {
    double delivered = 0;
    for (const size_t feeder : waiting_) {
      if (graph_.can_follow(feeder, port)) {
        delivered += pressures_[feeder].bytes_per_second.value_or(graph_.capacity(feeder));
      }
    }
    const double sent = pressures_[port].bytes();
    double free_feeders = 0;
    double like_exits = 0;
    for (const size_t feeder : feeders_) {
      const bool free = pressures_[feeder].waiting == Waiting::kNo;
      free_feeders += free && sends_the_same(feeder, port) && graph_.can_follow(feeder, port) ? 1 : 0;
      like_exits += sends_the_same(graph_.peer(feeder).value(), port) ? 1 : 0;
    }
    return {.port = port,
            .fed_by_waiting = delivered < sent ? delivered / sent : 1,
            .continues_free_feeder =
                free_feeders < like_exits ? free_feeders / like_exits : std::min(free_feeders, 1.0)};
  }

  PortId id_of(size_t port) const { return graph_.topology().ports()[port].id; }

  ExitTime time_of(size_t feeder, size_t exit) const {
    const double waiting = pressures_[exit].stall_share.value_or(0);
    if (const auto of_feeder = coincidences_.find(id_of(feeder)); of_feeder != coincidences_.end()) {
      if (const auto seen = of_feeder->second.find(id_of(exit)); seen != of_feeder->second.end()) {
        return {seen->second->utilisation, seen->second->stall_share.value_or(waiting), true};
      }
    }
    return {pressures_[exit].sending(), waiting};
  }

  double weight(size_t feeder, const Exit& exit) const {
    const Pressure& held = pressures_[feeder];
    const Pressure& holder = pressures_[exit.port];
    double result =
        std::pow(holder.sending() + 2 * holder.stall_share.value_or(0), kLoadPower) * exit.fed_by_waiting;
    const double has_packets = held.occupancy() + held.likely_stall_share.value_or(0);
    if (has_packets > holder.occupancy()) {
      result *= std::pow(holder.occupancy() / has_packets, 2);
    }
    // Only timeouts let a feeder go on that has packets for a frozen exit.
    if (holder.frozen() && held.sending() >= kFrozenBelow) {
      result *= kSlightShare;
    }
    if (holder.stalled() && sends_the_same(feeder, exit.port)) {
      result *= kForOwnFlows;
    } else {
      result *= std::pow(kForOtherFlows, exit.continues_free_feeder);
    }
    if (coincidences_.contains(id_of(feeder))) {
      // The exit that is to blame has packets in all of those moments, so even a small gap speaks against
      // one.
      const ExitTime time = time_of(feeder, exit.port);
      result *= std::pow(std::min(time.sending + time.waiting, 1.0), kCoincidencePower);
    }
    return result;
  }

  // Returns the exits that may hold the feeder up, with weights in place of their shares.
  std::vector<WaitShare> weigh(size_t feeder) const {
    std::vector<Exit> exits = exits_;
    std::erase_if(exits, [&](const Exit& exit) { return !graph_.can_follow(feeder, exit.port); });
    double longest = 0;
    double together = 0;
    bool some_blind = false;
    bool some_frozen = false;
    bool some_congested = false;
    for (const Exit& exit : exits) {
      const Pressure& pressure = pressures_[exit.port];
      longest = std::max(longest, pressure.occupancy());
      together += pressure.occupancy();
      some_blind = some_blind || pressure.blind();
      some_congested = some_congested || pressure.stalled() || pressure.busy;
      some_frozen = some_frozen || pressure.frozen();
    }
    // Virtual lanes can make a feeder wait longer than any exit, so a congested one is believed in any case.
    const double wait = some_congested ? 0 : pressures_[feeder].stall_share.value_or(0) * (1 - kReadingError);
    std::vector<WaitShare> weights;
    for (const Exit& exit : exits) {
      const Pressure& pressure = pressures_[exit.port];
      if (some_blind && longest < wait) {
        // No exit is seen to have a queue for as long as the feeder waits, so the cause is out of view.
        weights.push_back({exit.port, pressure.blind() ? std::max(pressure.sending(), kLeastTraffic) : 0});
      } else if (together >= wait && pressure.carries_traffic()) {
        // An exit that moves data gives each feeder its turn, so a frozen exit is the likelier to freeze one.
        const bool spared = some_frozen && pressures_[feeder].frozen() && !pressure.frozen();
        weights.push_back({exit.port, spared ? 0 : weight(feeder, exit)});
      }
    }
    return weights;
  }

  std::vector<WaitShare> divide(size_t feeder) const {
    std::vector<WaitShare> shares = weigh(feeder);
    std::stable_sort(shares.begin(), shares.end(),
                     [](const WaitShare& one, const WaitShare& other) { return one.share > other.share; });
    double discount = 1;
    for (WaitShare& share : shares) {
      if (share.share < kLessLikelyExit * shares.front().share) {
        share.share *= discount;
        discount *= kLessLikelyExit;
      }
    }
    const double sum =
        std::accumulate(shares.begin(), shares.end(), 0.0,
                        [](double so_far, const WaitShare& share) { return so_far + share.share; });
    std::erase_if(shares, [&](const WaitShare& share) { return share.share <= kSlightShare * sum; });
    for (WaitShare& share : shares) {
      share.share /= sum;
      const ExitTime time = time_of(feeder, share.exit);
      if (time.watched) {
        share.utilisation_in_bursts = time.sending;
      }
      const bool holds_alone = graph_.faces_end_node(share.exit) || time.waiting == 0;
      share.starts_there =
          holds_alone ? 1
                      : std::max(0.0, 1 - time.waiting / (time.sending + time.waiting) / kOnlyPassesOnFrom);
    }
    return shares;
  }

  const FlowGraph& graph_;
  const std::vector<Pressure>& pressures_;
  const Coincidences& coincidences_;
  std::vector<size_t> feeders_;
  std::vector<size_t> waiting_;
  std::vector<Exit> exits_;
};

}  // namespace

Coincidences index_coincidences(const BurstReport& bursts) {
  Coincidences coincidences;
  for (const SwitchBursts& watched : bursts.switches) {
    for (const Coincidence& seen : watched.coincidences) {
      coincidences[seen.feeder][seen.exit] = &seen;
    }
  }
  return coincidences;
}

std::vector<FeederWait> divide_waits(const FlowGraph& graph, const std::vector<Pressure>& pressures,
                                     size_t node, const Coincidences& coincidences) {
  return SwitchWaits(graph, pressures, coincidences, node).divide();
}

}  // namespace ibscope
