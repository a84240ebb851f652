#include "fabric/sm/sm_watch.h"

#include <algorithm>

#include "fabric/mad/smp_attributes.h"
#include "support/error.h"

namespace ibscope {
namespace {

constexpr GrowingPause::Limits kPauseForSilentSmNode{std::chrono::minutes(1), std::chrono::minutes(5), 1};

void finish_sm_queries(Batch& batch, const SmWatch::Scope& scope) {
  if (!scope.smp.run(batch, scope.deadline)) {
    throw Error("ran out of time asking the subnet managers");
  }
}

// What it means for a subnet manager that its node does not answer SMPs.
std::optional<bool> up_despite_silence(Guid node, const Sweep* sweep) {
  if (sweep == nullptr) {
    return false;
  }
  const std::optional<size_t> index = sweep->topology->find_node(node);
  return index && sweep->reachable[*index] == false ? std::optional(false) : std::nullopt;
}

bool is_cut_off(PortId id, const Topology& topology) {
  const std::optional<size_t> node = topology.find_node(id.guid);
  const std::optional<size_t> port = topology.find_port(id);
  const LinkStatus link = port ? topology.ports()[*port].link : LinkStatus::kUnseen;
  return (node && topology.nodes()[*node].presence == Presence::kLeft) || link == LinkStatus::kDown ||
         link == LinkStatus::kNone;
}

// NodeInfo and PortInfo come from the node, and SMInfo from the process. So a dead subnet manager can be told
// from a node that ignores us, and from a stranger at its LID.
struct SmQuery {
  const Contact* contact = nullptr;
  size_t manager = 0;
  bool node_answered = false;
  bool stranger = false;
  std::optional<SmInfo> info = {};

  // Returns the attribute to ask for next, if any.
  std::optional<uint16_t> accept(uint16_t attribute, Bytes data) {
    if (attribute == smp_attribute::kNodeInfo) {
      stranger = !contact->is_described_by(NodeInfo::decode(data));
      return stranger ? std::nullopt : std::optional(smp_attribute::kPortInfo);
    }
    if (attribute == smp_attribute::kPortInfo) {
      node_answered = true;
      return PortCapabilities::decode(data).runs_subnet_manager() ? std::optional(smp_attribute::kSmInfo)
                                                                  : std::nullopt;
    }
    info = SmInfo::decode(data);
    stranger = info->port_guid != contact->port_guid;
    return std::nullopt;
  }
};

void run_sm_queries(std::vector<SmQuery>& queries, const SmWatch::Scope& scope) {
  Batch batch(
      [&](const Request& request, const Reply& reply) {
        SmQuery& query = queries[request.tag];
        if (const auto next = reply.ok() ? query.accept(request.attribute, reply.data) : std::nullopt) {
          const uint32_t modifier = next == smp_attribute::kPortInfo ? query.contact->id.number : 0;
          batch.add({.lid = request.lid, .attribute = *next, .modifier = modifier, .tag = request.tag});
        }
      },
      Priority::kBackground);
  for (size_t index = 0; index < queries.size(); ++index) {
    batch.add({.lid = queries[index].contact->lid, .attribute = smp_attribute::kNodeInfo, .tag = index});
  }
  finish_sm_queries(batch, scope);
}

}  // namespace

SmReport SmWatch::look(const Scope& scope) {
  const std::vector<Contact> contacts = contacts_of(scope.topology);
  update_candidates(scope, contacts);
  SmReport report;
  ask(scope, contacts, report);
  count_masters(report);
  return report;
}

void SmWatch::update_candidates(const Scope& scope, const std::vector<Contact>& contacts) {
  const Topology& topology = scope.topology;
  const TimePoint now = clock_.now();
  std::erase_if(known_, [&](const auto& known) {
    return now - known.second.last_sign > kRememberFor || !topology.find_node(known.first.guid);
  });
  for (const Node& node : topology.nodes()) {
    if (node.is_switch() && node.runs_subnet_manager && node.presence != Presence::kLeft) {
      known_[{node.guid, 0}].last_sign = now;
    }
  }
  for (size_t index = 0; index < topology.ports().size(); ++index) {
    const Port& port = topology.ports()[index];
    if (port.runs_subnet_manager && !topology.node_of(index).is_switch() && !is_cut_off(port.id, topology)) {
      known_[port.id].last_sign = now;
    }
  }
  // Also if it has stopped: the port that the fabric still looks to is the one to name as down.
  const std::optional<Lid> master_lid = ask_own_master_lid(scope);
  for (const Contact& contact : contacts) {
    if (contact.lid == master_lid) {
      known_[contact.id].last_sign = now;
    }
  }
}

// Our own port learns of a new master long before the next walk does.
std::optional<Lid> SmWatch::ask_own_master_lid(const Scope& scope) {
  std::optional<Lid> lid;
  Batch batch(
      [&](const Request& /*request*/, const Reply& reply) {
        if (reply.ok()) {
          lid = decode_master_sm_lid(reply.data);
          own_pause_ = {};
        } else {
          own_pause_.fail(reply.time, kPauseForSilentSmNode);
        }
      },
      Priority::kBackground);
  if (is_unicast(scope.own_lid) && own_pause_.is_over(clock_.now())) {
    batch.add({.lid = scope.own_lid, .attribute = smp_attribute::kPortInfo});
  }
  finish_sm_queries(batch, scope);
  return lid;
}

void SmWatch::ask(const Scope& scope, const std::vector<Contact>& contacts, SmReport& report) {
  std::vector<SmQuery> queries;
  for (const auto& [id, known] : known_) {
    const auto contact = std::partition_point(contacts.begin(), contacts.end(),
                                              [id = id](const Contact& other) { return other.id < id; });
    SubnetManager& manager = report.managers.emplace_back(SubnetManager{id});
    if (contact == contacts.end() || contact->id != id) {
      manager.up = is_cut_off(id, scope.topology) ? std::optional(false) : std::nullopt;
      continue;
    }
    manager.lid = contact->lid;
    manager.up = up_despite_silence(id.guid, scope.sweep);
    if (known.pause.is_over(clock_.now()) && !was_missed(*contact, scope.topology, scope.sweep)) {
      queries.push_back({&*contact, report.managers.size() - 1});
    }
  }
  run_sm_queries(queries, scope);

  for (const SmQuery& query : queries) {
    SubnetManager& manager = report.managers[query.manager];
    Known& known = known_[manager.id];
    if (query.stranger) {
      manager.up.reset();
      report.topology_suspect = true;
    } else if (query.node_answered) {
      manager.up = query.info.has_value();
      manager.info = query.info;
      known = {.last_sign = query.info ? clock_.now() : known.last_sign};
    } else {
      known.pause.fail(clock_.now(), kPauseForSilentSmNode);
    }
  }
}

void SmWatch::count_masters(SmReport& report) {
  std::vector<Guid> masters;
  bool all_known = true;
  for (const SubnetManager& manager : report.managers) {
    all_known = all_known && manager.up.has_value() && (!manager.info || manager.info->state);
    if (manager.info && manager.info->state == SmState::kMaster) {
      masters.push_back(manager.info->port_guid);
    }
  }
  if (!masters.empty() || all_known) {
    report.masters = masters.size();
  }
  // While the last master is still one, a second is a conflict rather than a change.
  if (!masters.empty() && std::find(masters.begin(), masters.end(), last_master_) == masters.end()) {
    master_changes_ += last_master_ ? 1 : 0;
    last_master_ = masters.front();
  }
  report.master_changes = master_changes_;
}

}  // namespace ibscope
