#pragma once

#include <functional>

#include "fabric/counters/sweep_reads.h"

namespace ibscope {

// Returns the endpoints whose readings in `sweep` are taken to be their own, and discards the others'
// readings. `smp` is null if SMPs are not allowed: LIDs are then taken on trust, and a counter that fell was
// cleared. `deadline` is called before each round of queries.
std::vector<SweptEndpoint*> keep_trusted_readings(EndpointTable& endpoints, SweepReads& reads, Sweep& sweep,
                                                  Engine* smp, const Clock& clock,
                                                  const std::function<Deadline()>& deadline);

}  // namespace ibscope
