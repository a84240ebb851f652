#pragma once

#include "fabric/counters/endpoint_table.h"
#include "fabric/mad/engine.h"

namespace ibscope {

// Sends NodeInfo to each of these endpoints whose identity is unverified, and confirms those that answer with
// the expected GUID. Returns true if some LID turned out to be another node's.
bool verify_identities(const std::vector<SweptEndpoint*>& endpoints, Engine& smp, const Deadline& deadline);

// Returns true if another node answers NodeInfo at the LID of one of these endpoints. Silence proves nothing,
// so no endpoint is changed.
bool has_any_lid_moved(const std::vector<SweptEndpoint*>& endpoints, Engine& smp, const Deadline& deadline);

}  // namespace ibscope
