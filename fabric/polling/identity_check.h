#pragma once

#include "fabric/mad/request.h"
#include "fabric/polling/endpoint.h"

// The subnet manager may give a LID to another node at any time, and most replies carry no GUID. Only
// NodeInfo, an SMP, says who holds a LID.
namespace ibscope {

enum class Identity : uint8_t { kConfirmed, kWrongNode, kNoAnswer };

inline Request identity_request(const Endpoint& endpoint, size_t tag) {
  return {.lid = endpoint.lid, .attribute = smp_attribute::kNodeInfo, .tag = tag};
}

// Judges the reply to identity_request(). A switch must give its node GUID; any other node must also give the
// port's GUID and number, since its ports can swap LIDs.
Identity identity_in(const Reply& reply, const Endpoint& expected);

}  // namespace ibscope
