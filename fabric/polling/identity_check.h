#pragma once

#include <vector>

#include "fabric/counters/endpoint_table.h"
#include "fabric/mad/engine.h"

// PerfMgt replies carry no GUID. Only an SMP can say who holds a LID.
namespace ibscope {

bool is_identity_of(PortId agent, const Reply& reply);

// Asks each of these agents that is in doubt, and lifts the doubt where the answer is its own. True if some
// LID turned out to be another node's.
bool resolve_doubts(const std::vector<Agent*>& agents, Engine& smp, const Deadline& deadline);

}  // namespace ibscope
