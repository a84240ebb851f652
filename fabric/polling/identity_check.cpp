#include "fabric/polling/identity_check.h"

#include "fabric/mad/smp_attributes.h"
#include "support/log.h"

namespace ibscope {

bool is_identity_of(PortId agent, const Reply& reply) {
  if (!reply.ok()) {
    return false;
  }
  const NodeInfo info = NodeInfo::decode(reply.data);
  return info.node_guid == agent.guid && (agent.number == 0 || info.arrival_port == agent.number);
}

bool resolve_doubts(const std::vector<Agent*>& agents, Engine& smp, const Deadline& deadline) {
  bool lid_changed_hands = false;
  Batch batch([&](const Request& request, const Reply& reply) {
    Agent& agent = *agents[request.tag];
    agent.identity_unverified = !is_identity_of(agent.id, reply);
    if (!agent.identity_unverified) {
      agent.confirmed_at = reply.time;
    } else if (reply.ok()) {
      lid_changed_hands = true;
      log::warn("LID {} belongs to {} and not to {}, whose counters are withheld until its LID is known",
                agent.lid, format_guid(NodeInfo::decode(reply.data).node_guid), format_guid(agent.id.guid));
    }
  });
  for (size_t index = 0; index < agents.size(); ++index) {
    if (agents[index]->identity_unverified) {
      batch.add({.lid = agents[index]->lid, .attribute = smp_attribute::kNodeInfo, .tag = index});
    }
  }
  smp.run(batch, deadline);
  return lid_changed_hands;
}

}  // namespace ibscope
