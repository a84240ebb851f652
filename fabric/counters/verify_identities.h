#pragma once

#include "fabric/counters/endpoint_table.h"
#include "fabric/mad/engine.h"

namespace ibscope {

// Sends NodeInfo to each of these endpoints. The expected GUID confirms an endpoint, another makes it
// unverified, and silence leaves it as it is. Returns true if some LID turned out to be another node's.
bool ask_identities(const std::vector<SweptEndpoint*>& endpoints, Engine& smp, const Deadline& deadline);

// Likewise, for those of the endpoints whose identity is unverified.
bool verify_identities(std::vector<SweptEndpoint*> endpoints, Engine& smp, const Deadline& deadline);

}  // namespace ibscope
