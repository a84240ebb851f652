#include "fabric/congestion/diagnosis.h"

#include <algorithm>

#include "fabric/congestion/blame.h"
#include "fabric/congestion/bottlenecks.h"

namespace ibscope {
namespace {

struct RootDescriber {
  const FlowGraph& graph;
  const std::vector<Pressure>& pressures;
  const FabricRates& rates;

  std::optional<double> loss_at(size_t port) const {
    const std::optional<double> share = pressures[port].stall_share;
    return share ? std::optional(*share * graph.capacity(port)) : std::nullopt;
  }

  // The end nodes on a switch that are sending to it, or else receiving from it.
  std::vector<size_t> active_end_nodes(size_t node, bool sending) const {
    std::vector<size_t> nodes;
    for (const size_t port : graph.exits(node)) {
      if (graph.faces_end_node(port) && pressures[sending ? *graph.peer(port) : port].carries_traffic()) {
        nodes.push_back(graph.next_node(port));
      }
    }
    std::sort(nodes.begin(), nodes.end());
    nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
    return nodes;
  }

  std::vector<size_t> senders_through(size_t port) const {
    const size_t node = graph.topology().node_index_of(port);
    return graph.on_switch(port) ? active_end_nodes(node, true) : std::vector{node};
  }

  std::vector<size_t> end_nodes_of_root(size_t port) const {
    if (graph.faces_end_node(port)) {
      return {graph.next_node(port)};
    }
    return graph.heading(port) == FlowGraph::Heading::kDown ? active_end_nodes(graph.next_node(port), false)
                                                            : senders_through(port);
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

  void describe(Root& root) const {
    root.evidence.utilisation = pressures[root.port].utilisation;
    root.evidence.stall_share = pressures[root.port].stall_share;
    root.evidence.tick_rule_wrong = rates.ports[root.port].tick_rule_wrong;
    root.end_nodes = end_nodes_of_root(root.port);
    count_feeders(root);
    double lost = loss_at(root.port).value_or(0);
    for (Victim& victim : root.victims) {
      victim.stall_share = pressures[victim.port].stall_share;
      victim.lost_bytes_per_second = loss_at(victim.port);
      victim.end_nodes = senders_through(victim.port);
      if (!graph.on_switch(victim.port)) {
        root.held_senders.push_back({victim.port, victim.stall_share});
      }
      lost += victim.lost_bytes_per_second.value_or(0);
      root.evidence.tick_rule_wrong =
          root.evidence.tick_rule_wrong || rates.ports[victim.port].tick_rule_wrong;
    }
    if (!root.suspected) {
      root.lost_bytes_per_second = lost;
    }
  }
};

template <typename Loser>
void sort_by_loss(std::vector<Loser>& losers) {
  std::stable_sort(losers.begin(), losers.end(), [](const Loser& one, const Loser& other) {
    return one.lost_bytes_per_second > other.lost_bytes_per_second;
  });
}

}  // namespace

size_t Root::stalled_victims() const {
  return std::count_if(victims.begin(), victims.end(),
                       [](const Victim& victim) { return !victim.suspected; });
}

std::vector<Root> diagnose(const FabricRates& rates, const CongestionThresholds& thresholds,
                           const TopologyAnalysis* analysis, const BurstReport* /*bursts*/) {
  const FlowGraph graph(*rates.topology, analysis);
  const std::vector<Pressure> pressures = read_pressures(graph, rates, thresholds);
  std::vector<Root> roots = find_bottlenecks(graph, pressures, thresholds);
  assign_blame(graph, pressures, roots);
  for (Root& root : roots) {
    RootDescriber{graph, pressures, rates}.describe(root);
    sort_by_loss(root.victims);
  }
  sort_by_loss(roots);
  return roots;
}

}  // namespace ibscope
