#include "fabric/counters/verify_identities.h"

#include "fabric/mad/smp_attributes.h"
#include "fabric/polling/identity_check.h"
#include "support/log.h"

namespace ibscope {

bool verify_identities(const std::vector<SweptEndpoint*>& endpoints, Engine& smp, const Deadline& deadline) {
  bool lid_changed_hands = false;
  Batch batch([&](const Request& request, const Reply& reply) {
    SweptEndpoint& endpoint = *endpoints[request.tag];
    const Identity identity = identity_in(reply, endpoint);
    if (identity == Identity::kConfirmed) {
      endpoint.health.confirm_identity(reply.time);
    } else if (identity == Identity::kWrongNode) {
      lid_changed_hands = true;
      log::warn("LID {} belongs to {} and not to {}, whose counters are withheld until its LID is known",
                endpoint.lid, format_guid(NodeInfo::decode(reply.data).node_guid),
                format_guid(endpoint.id.guid));
    }
  });
  for (size_t index = 0; index < endpoints.size(); ++index) {
    if (endpoints[index]->health.identity_unverified()) {
      batch.add(identity_request(*endpoints[index], index));
    }
  }
  smp.run(batch, deadline);
  return lid_changed_hands;
}

bool has_any_lid_moved(const std::vector<SweptEndpoint*>& endpoints, Engine& smp, const Deadline& deadline) {
  bool moved = false;
  Batch batch([&](const Request& request, const Reply& reply) {
    moved = moved || identity_in(reply, *endpoints[request.tag]) == Identity::kWrongNode;
  });
  for (size_t index = 0; index < endpoints.size(); ++index) {
    batch.add(identity_request(*endpoints[index], index));
  }
  smp.run(batch, deadline);
  return moved;
}

}  // namespace ibscope
