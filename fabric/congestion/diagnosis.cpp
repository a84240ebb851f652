#include "fabric/congestion/diagnosis.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "fabric/congestion/blame.h"
#include "fabric/congestion/bottlenecks.h"
#include "fabric/congestion/burst_suspects.h"

namespace ibscope {
namespace {

// An adapter's stall may be estimated at twice its true length.
constexpr double kEstimateError = 2;

struct RootDescriber {
  const FlowGraph& graph;
  const std::vector<Pressure>& pressures;
  const FabricRates& rates;
  const CongestionThresholds& thresholds;

  std::optional<double> loss_at(size_t port) const {
    const std::optional<double> share = pressures[port].stall_share;
    return share ? std::optional(*share * graph.capacity(port)) : std::nullopt;
  }

  // The end nodes on a switch for which `wanted` holds of the switch's port and their own.
  template <typename Wanted>
  std::vector<size_t> end_nodes_on(size_t node, Wanted wanted) const {
    std::vector<size_t> nodes;
    for (const size_t port : graph.exits(node)) {
      if (graph.faces_end_node(port) && wanted(pressures[port], pressures[graph.peer(port).value()])) {
        nodes.push_back(graph.next_node(port));
      }
    }
    std::sort(nodes.begin(), nodes.end());
    nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
    return nodes;
  }

  std::vector<size_t> senders_at(size_t port) const {
    const size_t node = graph.topology().node_index_of(port);
    if (!graph.on_switch(port)) {
      return {node};
    }
    return end_nodes_on(node,
                        [](const Pressure&, const Pressure& sender) { return sender.carries_traffic(); });
  }

  // If none of the senders shows a wait, it could be any of them.
  std::vector<size_t> senders_held_at(size_t port) const {
    const size_t node = graph.topology().node_index_of(port);
    if (!graph.on_switch(port)) {
      return {node};
    }
    const std::vector<size_t> waiting =
        end_nodes_on(node, [](const Pressure&, const Pressure& sender) { return sender.may_be_held(); });
    return waiting.empty() ? senders_at(port) : waiting;
  }

  std::vector<size_t> end_nodes_of(const Root& root) const {
    const size_t port = root.evidence.receiver_port.value_or(root.port);
    if (graph.faces_end_node(port)) {
      return {graph.next_node(port)};
    }
    if (graph.heading(port) != FlowGraph::Heading::kDown) {
      return senders_at(port);
    }
    return end_nodes_on(graph.next_node(port),
                        [](const Pressure& towards, const Pressure&) { return towards.carries_traffic(); });
  }

  void count_feeders(Root& root) const {
    if (!graph.on_switch(root.port)) {
      return;
    }
    for (const size_t feeder : graph.feeders(graph.topology().node_index_of(root.port))) {
      const Pressure& pressure = pressures[feeder];
      if (pressure.may_wait() && pressure.carries_traffic() && graph.can_follow(feeder, root.port)) {
        ++(pressure.stalled() ? root.evidence.stalled_feeders : root.evidence.suspected_feeders);
      }
    }
  }

  void add_if_held_sender(size_t port, Root& root) const {
    const Pressure& pressure = pressures[port];
    if (graph.on_switch(port)) {
      return;
    }
    if (pressure.stall_share) {
      root.held_senders.push_back({port, pressure.stall_share});
    } else if (pressure.likely_stall_supported &&
               pressure.likely_stall_share >= kEstimateError * thresholds.stalled) {
      root.held_senders.push_back({port, root.suspected ? std::nullopt : pressure.likely_stall_share, true});
    }
  }

  void describe_victims(Root& root) const {
    for (Victim& victim : root.victims) {
      victim.stall_share = pressures[victim.port].stall_share;
      victim.lost_bytes_per_second = loss_at(victim.port);
      victim.end_nodes = senders_held_at(victim.port);
      add_if_held_sender(victim.port, root);
      if (victim.lost_bytes_per_second) {
        root.lost_bytes_per_second = root.lost_bytes_per_second.value_or(0) + *victim.lost_bytes_per_second;
      }
      root.evidence.tick_rule_wrong =
          root.evidence.tick_rule_wrong || rates.ports[victim.port].tick_rule_wrong;
    }
    std::stable_sort(root.victims.begin(), root.victims.end(), [](const Victim& one, const Victim& other) {
      return one.lost_bytes_per_second > other.lost_bytes_per_second;
    });
    std::stable_sort(root.held_senders.begin(), root.held_senders.end(),
                     [this](const HeldSender& one, const HeldSender& other) {
                       return pressures[one.port].longest_wait() > pressures[other.port].longest_wait();
                     });
  }

  double estimated_loss(const Root& root) const {
    double loss = 0;
    for (const Victim& victim : root.victims) {
      if (!graph.on_switch(victim.port)) {
        loss += pressures[victim.port].likely_stall_share.value_or(0) * graph.capacity(victim.port);
      }
    }
    return loss;
  }

  void describe(Root& root) const {
    const Pressure& pressure = pressures[root.port];
    // Of the roots between switches only these two wait for themselves. The others are then victims too.
    const bool own_wait = root.cause == Cause::kCreditLoop || root.cause == Cause::kUnknown;
    if (!root.suspected) {
      root.lost_bytes_per_second =
          own_wait || graph.faces_end_node(root.port) ? loss_at(root.port).value_or(0) : 0;
    }
    root.intermittent = pressure.utilisation && !pressure.blind() && !pressure.frozen() &&
                        pressure.occupancy() < thresholds.busy;
    root.evidence.utilisation = pressure.utilisation;
    root.evidence.stall_share = pressure.stall_share;
    root.evidence.tick_rule_wrong = rates.ports[root.port].tick_rule_wrong;
    root.end_nodes = end_nodes_of(root);
    count_feeders(root);
    add_if_held_sender(root.port, root);
    describe_victims(root);
    if (!root.suspected && root.lost_bytes_per_second == 0) {
      root.lost_bytes_per_second = estimated_loss(root);
    }
  }
};

// A feeder is the victim of only one root, which can leave another on the same switch with none.
void share_senders(const Topology& topology, std::vector<Root>& roots) {
  std::map<size_t, std::set<size_t>> senders_by_switch;
  for (const Root& root : roots) {
    if (!root.suspected) {
      const std::vector<size_t> senders = root.senders(topology);
      senders_by_switch[topology.node_index_of(root.port)].insert(senders.begin(), senders.end());
    }
  }
  for (Root& root : roots) {
    if (!root.suspected && root.victims.empty() && root.evidence.stalled_feeders > 0) {
      const std::set<size_t>& senders = senders_by_switch[topology.node_index_of(root.port)];
      root.shared_senders.assign(senders.begin(), senders.end());
    }
  }
}

}  // namespace

std::vector<size_t> Root::senders(const Topology& topology) const {
  std::vector<size_t> nodes = shared_senders;
  for (const HeldSender& sender : held_senders) {
    nodes.push_back(topology.node_index_of(sender.port));
  }
  return nodes.empty() ? behind_victims() : nodes;
}

std::vector<size_t> Root::behind_victims() const {
  std::vector<size_t> nodes;
  for (const Victim& victim : victims) {
    nodes.insert(nodes.end(), victim.end_nodes.begin(), victim.end_nodes.end());
  }
  return nodes;
}

size_t Root::stalled_victims() const {
  return std::count_if(victims.begin(), victims.end(),
                       [](const Victim& victim) { return !victim.suspected; });
}

void sort_worst_first(std::vector<Root>& roots) {
  const auto rank = [](const Root& root) {
    return std::tuple(!root.suspected, root.lost_bytes_per_second, root.cause == Cause::kDegradedLink,
                      !root.held_senders.empty());
  };
  std::stable_sort(roots.begin(), roots.end(),
                   [&](const Root& one, const Root& other) { return rank(one) > rank(other); });
}

std::vector<Root> diagnose(const FabricRates& rates, const CongestionThresholds& thresholds,
                           const TopologyAnalysis* analysis, const BurstReport* bursts) {
  return diagnose_with_suspects(rates, thresholds, analysis, bursts).roots;
}

Diagnosis diagnose_with_suspects(const FabricRates& rates, const CongestionThresholds& thresholds,
                                 const TopologyAnalysis* analysis, const BurstReport* bursts) {
  const FlowGraph graph(*rates.topology, analysis);
  const std::vector<Pressure> pressures = read_pressures(graph, rates, thresholds);
  const Coincidences coincidences = bursts != nullptr ? index_coincidences(*bursts) : Coincidences();
  std::vector<Root> roots;
  BurstSuspects suspects(graph, pressures, coincidences);
  WaitShares shares(pressures.size());
  for (size_t node = 0; node < rates.topology->nodes().size(); ++node) {
    if (rates.topology->nodes()[node].is_switch()) {
      const std::vector<FeederWait> waits = divide_waits(graph, pressures, node, coincidences);
      const std::vector<Root> found = find_bottlenecks(graph, pressures, thresholds, node, waits);
      roots.insert(roots.end(), found.begin(), found.end());
      suspects.consider(node, waits);
      keep_likely_shares(waits, shares);
    }
  }
  assign_blame(graph, pressures, shares, thresholds, roots);
  for (Root& root : roots) {
    RootDescriber{graph, pressures, rates, thresholds}.describe(root);
  }
  share_senders(*rates.topology, roots);
  sort_worst_first(roots);
  return {std::move(roots), std::move(suspects).take()};
}

}  // namespace ibscope
