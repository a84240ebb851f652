// How roots are found
//
// Each switch is examined by itself. Its exits are its own ports, and its feeders the ports that send to it.
//
//  1. An exit that is not busy, and that an end node holds back, is a root: a slow receiver.
//  2. Stalled exits explain the waits of the feeders that can reach them. What they send is subtracted from
//     what those feeders deliver.
//  3. Busy exits are tried next, the likeliest first. One is a root if nothing else explains a stalled
//     feeder, or if waiting feeders still deliver enough of its traffic. An exit that only passes on a flow
//     at line rate needs the first of these reasons.
//
// A root's cause then follows from what it faces, from its link's rate, and from the load on its siblings.

#include "fabric/congestion/bottlenecks.h"

#include <algorithm>
#include <tuple>

#include "fabric/congestion/line_rate.h"

namespace ibscope {
namespace {

// Most of what a root sends arrives through the ports that it holds back.
constexpr double kLeastShareFromFeeders = 0.25;

class SwitchExaminer {
 public:
  SwitchExaminer(const FlowGraph& graph, const std::vector<Pressure>& pressures,
                 const std::vector<bool>& at_line_rate, const CongestionThresholds& thresholds, size_t node)
      : graph_(graph),
        pressures_(pressures),
        at_line_rate_(at_line_rate),
        thresholds_(thresholds),
        exits_(graph.exits(node)) {
    for (const size_t port : graph.feeders(node)) {
      if (at_line_rate[port]) {
        line_rate_feeders_.push_back(port);
      } else if (pressures[port].may_wait() && pressures[port].carries_traffic()) {
        feeders_.push_back({port, pressures[port].bytes_per_second.value_or(graph.capacity(port))});
      }
    }
  }

  void add_roots(std::vector<Root>& roots) {
    std::vector<size_t> busy;
    for (const size_t port : exits_) {
      const Pressure& pressure = pressures_[port];
      const bool last_hop = graph_.faces_end_node(port);
      if (pressure.busy && (last_hop || !pressure.stalled())) {
        busy.push_back(port);
        continue;
      }
      if (last_hop &&
          (is_held_by_receiver(pressure) || pressure.stall_share_at_most >= thresholds_.stalled)) {
        roots.push_back(root_at(port, !pressure.stalled()));
      }
      if (pressure.stalled()) {
        account_for(port);
      }
    }
    // Try the likeliest root first, since each root found takes its feeders' traffic away from the rest.
    const auto likelihood = [this](size_t port) {
      return std::tuple(pressures_[port].full(), !at_line_rate_[port], occupancy(port));
    };
    std::stable_sort(busy.begin(), busy.end(),
                     [&](size_t one, size_t other) { return likelihood(one) > likelihood(other); });
    const std::vector<size_t> passing = passing_line_rate_flows(busy);
    for (const size_t port : busy) {
      if (std::find(passing.begin(), passing.end(), port) != passing.end() &&
          !is_sole_explanation(port, Waiting::kStalled)) {
        continue;
      }
      const bool confirmed = holds_back(port, Waiting::kStalled);
      if (confirmed || holds_back(port, Waiting::kPerhaps)) {
        roots.push_back(root_at(port, !confirmed));
        account_for(port, confirmed);
      }
    }
  }

 private:
  struct Feeder {
    size_t port;
    double unplaced_bytes;   // Per second: what it delivers, less what the exits found so far send on.
    bool explained = false;  // It can reach one of those exits.
  };

  bool is_held_by_receiver(const Pressure& pressure) const {
    return pressure.stalled() && (pressure.utilisation || *pressure.stall_share > 1 - thresholds_.busy);
  }

  double occupancy(size_t port) const {
    return pressures_[port].utilisation.value_or(0) + pressures_[port].stall_share.value_or(0);
  }

  // Returns the busy exits that only pass on a flow at line rate. Each feeder at line rate accounts for one
  // full exit, the least likely root first.
  std::vector<size_t> passing_line_rate_flows(std::vector<size_t> busy) const {
    std::vector<size_t> passing;
    for (const size_t feeder : line_rate_feeders_) {
      const auto exit = std::find_if(busy.rbegin(), busy.rend(), [&](size_t port) {
        return at_line_rate_[port] && graph_.can_follow(feeder, port);
      });
      if (exit != busy.rend()) {
        passing.push_back(*exit);
        busy.erase(std::next(exit).base());
      }
    }
    return passing;
  }

  bool is_sole_explanation(size_t exit, Waiting waiting) const {
    return std::any_of(feeders_.begin(), feeders_.end(), [&](const Feeder& feeder) {
      return !feeder.explained && pressures_[feeder.port].waiting == waiting &&
             graph_.can_follow(feeder.port, exit);
    });
  }

  // Whether `exit` is the reason why some feeders are in the state `waiting`.
  bool holds_back(size_t exit, Waiting waiting) const {
    const bool sole_explanation = is_sole_explanation(exit, waiting);
    if (sole_explanation && waiting == Waiting::kStalled) {
      return true;
    }
    double delivered = 0;
    bool any_waits_so = false;
    for (const Feeder& feeder : feeders_) {
      if (pressures_[feeder.port].waiting >= waiting && graph_.can_follow(feeder.port, exit)) {
        delivered += feeder.unplaced_bytes;
        any_waits_so = any_waits_so || pressures_[feeder.port].waiting == waiting;
      }
    }
    // A port that is not quite full can be a root for part of the time, but any other explanation is better.
    return any_waits_so && (sole_explanation || pressures_[exit].full()) &&
           delivered >= kLeastShareFromFeeders * pressures_[exit].bytes_per_second.value_or(0);
  }

  // Subtracts what a congested exit sends from what its feeders deliver, and marks those feeders explained.
  void account_for(size_t exit, bool explains_stalls = true) {
    const auto feeds = [&](const Feeder& feeder) {
      return graph_.can_follow(feeder.port, exit) && (explains_stalls || !pressures_[feeder.port].stalled());
    };
    double delivered = 0;
    for (const Feeder& feeder : feeders_) {
      delivered += feeds(feeder) ? feeder.unplaced_bytes : 0;
    }
    const double sent = pressures_[exit].bytes_per_second.value_or(0);
    for (Feeder& feeder : feeders_) {
      if (feeds(feeder)) {
        feeder.unplaced_bytes *= delivered > sent ? 1 - sent / delivered : 0;
        feeder.explained = true;
      }
      // A frozen exit explains a frozen feeder even against the up/down rule, as in a credit loop.
      feeder.explained = feeder.explained || (pressures_[exit].frozen() && pressures_[feeder.port].frozen() &&
                                              !graph_.turns_back(feeder.port, exit));
    }
  }

  Root root_at(size_t port, bool suspected) const {
    Root root{.port = port, .suspected = suspected};
    if (graph_.faces_end_node(port)) {
      root.cause = pressures_[port].busy ? Cause::kReceiverLinkFull : Cause::kSlowReceiver;
    } else {
      compare_with_siblings(root);
    }
    if (const Degradation& degradation = graph_.degradation(port)) {
      root.evidence.proper_rate = degradation.proper_rate;
    }
    if (root.evidence.proper_rate || root.evidence.siblings_lost) {
      root.cause = Cause::kDegradedLink;
    }
    return root;
  }

  void compare_with_siblings(Root& root) const {
    const FlowGraph::Siblings siblings = graph_.siblings(root.port);
    double capacity = 0;
    double used = 0;
    double taken = 0;
    for (const size_t port : siblings.working) {
      if (const std::optional<double> utilisation = pressures_[port].utilisation) {
        capacity += graph_.capacity(port);
        used += *utilisation * graph_.capacity(port);
        // A stalled link has no room either.
        taken += occupancy(port) * graph_.capacity(port);
      }
    }
    root.evidence.siblings = siblings.working.size();
    root.evidence.siblings_lost = siblings.some_lost;
    if (capacity > 0) {
      root.evidence.sibling_utilisation = used / capacity;
    }
    // The siblings have room if spreading the load evenly, the root's included, would leave no link busy.
    const double own_capacity = graph_.capacity(root.port);
    const double evened = (taken + occupancy(root.port) * own_capacity) / (capacity + own_capacity);
    root.cause = evened < thresholds_.busy ? Cause::kUnevenRouting : Cause::kOversubscribed;
  }

  const FlowGraph& graph_;
  const std::vector<Pressure>& pressures_;
  const std::vector<bool>& at_line_rate_;
  const CongestionThresholds& thresholds_;
  std::vector<size_t> exits_;
  std::vector<size_t> line_rate_feeders_;
  std::vector<Feeder> feeders_;  // Only the feeders that may be waiting.
};

}  // namespace

std::vector<Root> find_bottlenecks(const FlowGraph& graph, const std::vector<Pressure>& pressures,
                                   const CongestionThresholds& thresholds) {
  const std::vector<bool> at_line_rate = find_line_rate_paths(graph, pressures);
  std::vector<Root> roots;
  for (size_t node = 0; node < graph.topology().nodes().size(); ++node) {
    if (graph.topology().nodes()[node].is_switch()) {
      SwitchExaminer(graph, pressures, at_line_rate, thresholds, node).add_roots(roots);
    }
  }
  return roots;
}

}  // namespace ibscope
