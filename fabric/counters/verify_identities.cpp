#include "fabric/counters/verify_identities.h"

#include "fabric/mad/smp_attributes.h"
#include "fabric/polling/identity_check.h"
#include "support/log.h"

namespace ibscope {

namespace {

// On a fabric with keys, every SMP that is ignored raises a trap.
constexpr Backoff::Policy kIgnoredNodeInfoBackoff{
    .first = std::chrono::minutes(10), .longest = std::chrono::minutes(10), .failures_forgiven = 1};

}  // namespace

bool ask_identities(const std::vector<SweptEndpoint*>& endpoints, Engine& smp, const Deadline& deadline) {
  bool lid_changed_hands = false;
  Batch batch([&](const Request& request, const Reply& reply) {
    SweptEndpoint& endpoint = *endpoints[request.tag];
    const Identity identity = identity_in(reply, endpoint);
    if (identity == Identity::kNoAnswer) {
      endpoint.node_info.note_failure(reply.time, kIgnoredNodeInfoBackoff);
      return;
    }
    endpoint.node_info.note_answer();
    if (identity == Identity::kConfirmed) {
      endpoint.health.confirm_identity(reply.time);
    } else {
      endpoint.health.set_identity_unverified(true);
      lid_changed_hands = true;
      log::warn("LID {} belongs to {} and not to {}, whose counters are withheld until its LID is known",
                endpoint.lid, format_guid(NodeInfo::decode(reply.data).node_guid),
                format_guid(endpoint.id.guid));
    }
  });
  for (size_t index = 0; index < endpoints.size(); ++index) {
    batch.add(identity_request(*endpoints[index], index));
  }
  smp.run(batch, deadline);
  return lid_changed_hands;
}

bool verify_identities(std::vector<SweptEndpoint*> endpoints, Engine& smp, const Deadline& deadline) {
  std::erase_if(endpoints,
                [](const SweptEndpoint* endpoint) { return !endpoint->health.identity_unverified(); });
  return ask_identities(endpoints, smp, deadline);
}

}  // namespace ibscope
