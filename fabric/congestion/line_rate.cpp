#include "fabric/congestion/line_rate.h"

#include <utility>

namespace ibscope {
namespace {

// The candidates that can be reached from an end node through candidates alone, with or against the traffic.
std::vector<bool> reach_from_end_nodes(const FlowGraph& graph, const std::vector<bool>& candidates,
                                       bool forwards) {
  const Topology& topology = graph.topology();
  std::vector<bool> reached(candidates.size());
  std::vector<size_t> pending;
  for (size_t port = 0; port < candidates.size(); ++port) {
    if (candidates[port] && (forwards ? !graph.on_switch(port) : graph.faces_end_node(port))) {
      reached[port] = true;
      pending.push_back(port);
    }
  }
  while (!pending.empty()) {
    const size_t port = pending.back();
    pending.pop_back();
    const size_t node = forwards ? graph.next_node(port) : topology.node_index_of(port);
    if (!topology.nodes()[node].is_switch()) {
      continue;
    }
    for (const size_t next : forwards ? graph.exits(node) : graph.feeders(node)) {
      const auto [feeder, exit] = forwards ? std::pair(port, next) : std::pair(next, port);
      if (candidates[next] && !reached[next] && graph.capacity(feeder) == graph.capacity(exit) &&
          graph.can_follow(feeder, exit)) {
        reached[next] = true;
        pending.push_back(next);
      }
    }
  }
  return reached;
}

}  // namespace

std::vector<bool> find_line_rate_paths(const FlowGraph& graph, const std::vector<Pressure>& pressures) {
  std::vector<bool> full(pressures.size());
  for (size_t port = 0; port < full.size(); ++port) {
    full[port] = pressures[port].full() && !pressures[port].stalled();
  }
  return reach_from_end_nodes(graph, reach_from_end_nodes(graph, full, true), false);
}

}  // namespace ibscope
