#include "fabric/counters/endpoint_table.h"

#include <algorithm>
#include <unordered_map>

namespace ibscope {
namespace {

template <typename Saved>
void restore_entries(const std::vector<Saved>& entries, const Topology& topology,
                     std::vector<PortAccumulator>& histories) {
  for (const Saved& entry : entries) {
    const std::optional<PortId> id = parse_port_id(entry.port);
    if (const std::optional<size_t> port = id ? topology.find_port(*id) : std::nullopt) {
      histories[*port].restore(entry);
    }
  }
}

void mark_shared_lids(std::vector<Agent>& agents) {
  std::unordered_map<Lid, unsigned> holders;
  for (const Agent& agent : agents) {
    holders[agent.lid] += agent.ports.empty() ? 0 : 1;
  }
  for (Agent& agent : agents) {
    agent.shares_lid = holders[agent.lid] > 1;
  }
}

}  // namespace

void EndpointTable::adopt(std::shared_ptr<const Topology> topology) {
  if (topology == topology_) {
    return;
  }
  carry_histories_over(*topology);
  agents_ = agents_in(*topology);
  mark_shared_lids(agents_);
  for (Agent& agent : agents_) {
    if (switches_only_ && agent.id.number != 0) {
      agent.ports.clear();
    }
  }
  topology_ = std::move(topology);
  saved_ = {};
}

Agent* EndpointTable::find(PortId agent) {
  const auto found = std::partition_point(agents_.begin(), agents_.end(),
                                          [&](const Agent& other) { return other.id < agent; });
  return found != agents_.end() && found->id == agent ? &*found : nullptr;
}

std::vector<Agent> EndpointTable::agents_in(const Topology& topology) {
  std::vector<Agent> agents;
  for (uint32_t index = 0; index < topology.ports().size(); ++index) {
    const Port& port = topology.ports()[index];
    const Node& node = topology.node_of(index);
    const PortId id{node.guid, node.is_switch() ? uint8_t{0} : port.id.number};
    if (agents.empty() || agents.back().id != id) {
      const Agent* old = find(id);
      Agent& agent = agents.emplace_back(old != nullptr ? *old : Agent{.id = id});
      const bool seen = node.presence == Presence::kSeen;
      const bool back = old == nullptr || old->ports.empty() || old->lid != port.lid ||
                        (seen && topology_->nodes()[old->node].presence != Presence::kSeen);
      if (back) {
        agent.quarantined = false;
        agent.absence = {};
        agent.identity_unverified = !seen;
      }
      agent.lid = port.lid;
      agent.node = topology.node_index_of(index);
      agent.ports.clear();
    }
    if (topology.is_pollable(index)) {
      agents.back().ports.push_back(index);
    }
  }
  return agents;
}

void EndpointTable::carry_histories_over(const Topology& topology) {
  const std::vector<Port>& old_ports = topology_->ports();
  // Links come and go far more often than ports do.
  if (std::equal(old_ports.begin(), old_ports.end(), topology.ports().begin(), topology.ports().end(),
                 [](const Port& old, const Port& port) { return old.id == port.id; })) {
    return;
  }
  std::vector<PortAccumulator> histories(topology.ports().size());
  for (size_t old = 0; old < histories_.size(); ++old) {
    if (const std::optional<size_t> port = topology.find_port(old_ports[old].id)) {
      histories[*port] = std::move(histories_[old]);
    }
  }
  restore_entries(saved_.counts, topology, histories);
  restore_entries(saved_.wait_bases, topology, histories);
  histories_ = std::move(histories);
}

}  // namespace ibscope
