#include "fabric/congestion/causes.h"

#include <algorithm>
#include <cmath>

namespace ibscope {
namespace {

// From a leaf of a four-tier tree to a host on another.
constexpr int kMostHopsToReceiver = 6;
constexpr double kSameTrafficWithin = 0.1;

// Returns the exit of the next switch that carries on all that `port` sends, and little else.
std::optional<size_t> sole_continuation(const FlowGraph& graph, const std::vector<Pressure>& pressures,
                                        size_t port) {
  const double bytes = pressures[port].bytes();
  const auto sends_as_much = [&](size_t other) {
    return std::abs(pressures[other].bytes() - bytes) <= kSameTrafficWithin * bytes;
  };
  std::vector<size_t> exits = graph.exits(graph.next_node(port));
  std::erase_if(exits, [&](size_t exit) { return !graph.can_follow(port, exit) || !sends_as_much(exit); });
  if (exits.size() != 1) {
    return std::nullopt;
  }
  // Another feeder with as much traffic could be what that exit carries on.
  const std::vector<size_t> feeders = graph.feeders(graph.next_node(port));
  const bool other_source = std::any_of(feeders.begin(), feeders.end(), [&](size_t feeder) {
    return feeder != port && sends_as_much(feeder) && graph.can_follow(feeder, exits.front());
  });
  return other_source ? std::nullopt : std::optional(exits.front());
}

std::optional<size_t> find_sole_receiver(const FlowGraph& graph, const std::vector<Pressure>& pressures,
                                         size_t root) {
  std::optional<size_t> port = root;
  for (int hop = 0; port && hop <= kMostHopsToReceiver; ++hop) {
    if (graph.faces_end_node(*port)) {
      // A receiver with a faster link than the root's would not be the limit.
      return graph.capacity(*port) <= graph.capacity(root) ? port : std::nullopt;
    }
    port = sole_continuation(graph, pressures, *port);
  }
  return std::nullopt;
}

void compare_with_siblings(const FlowGraph& graph, const std::vector<Pressure>& pressures,
                           const CongestionThresholds& thresholds, Root& root) {
  const FlowGraph::Siblings siblings = graph.siblings(root.port);
  double capacity = 0;
  double used = 0;
  double taken = 0;
  for (const size_t port : siblings.working) {
    if (pressures[port].utilisation) {
      capacity += graph.capacity(port);
      used += pressures[port].sending() * graph.capacity(port);
      // A stalled link has no room either.
      taken += pressures[port].occupancy() * graph.capacity(port);
    }
  }
  root.evidence.siblings = siblings.working.size();
  root.evidence.siblings_lost = siblings.some_lost;
  if (capacity > 0) {
    root.evidence.sibling_utilisation = used / capacity;
  }
  // The siblings have room if spreading the load evenly would leave no link busy while the root is full now.
  const double own = pressures[root.port].occupancy();
  const double own_capacity = graph.capacity(root.port);
  const double evened = (taken + own * own_capacity) / (capacity + own_capacity);
  root.cause = evened < thresholds.busy * own ? Cause::kUnevenRouting : Cause::kOversubscribed;
}

}  // namespace

void find_cause(const FlowGraph& graph, const std::vector<Pressure>& pressures,
                const CongestionThresholds& thresholds, Root& root) {
  const Pressure& pressure = pressures[root.port];
  if (graph.faces_end_node(root.port)) {
    // Only the time in which it has packets counts, so that pauses change nothing.
    const bool full = pressure.busy ||
                      (!pressure.may_wait() && pressure.sending() >= thresholds.busy * pressure.occupancy());
    root.cause = full ? Cause::kReceiverLinkFull : Cause::kSlowReceiver;
  } else {
    compare_with_siblings(graph, pressures, thresholds, root);
    // No other route, and no restored sibling, would give that receiver more.
    root.evidence.receiver_port = find_sole_receiver(graph, pressures, root.port);
    if (root.evidence.receiver_port) {
      root.cause = Cause::kReceiverLinkFull;
    } else if (root.evidence.siblings_lost) {
      root.cause = Cause::kDegradedLink;
    }
  }
  if (const Degradation& degradation = graph.degradation(root.port)) {
    root.evidence.degradation = degradation;
    root.cause = Cause::kDegradedLink;
  }
}

}  // namespace ibscope
