#include "fabric/polling/identity_check.h"

#include "fabric/mad/smp_attributes.h"

namespace ibscope {

Identity identity_in(const Reply& reply, const Endpoint& expected) {
  if (!reply.ok()) {
    return Identity::kNoAnswer;
  }
  const NodeInfo info = NodeInfo::decode(reply.data);
  const bool is_switch = expected.id.number == 0;
  const bool same_port =
      is_switch || (info.port_guid == expected.port_guid && info.arrival_port == expected.id.number);
  return info.node_guid == expected.id.guid && same_port ? Identity::kConfirmed : Identity::kWrongNode;
}

}  // namespace ibscope
