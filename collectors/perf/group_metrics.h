#pragma once

#include "fabric/jobs/recent_load.h"
#include "metrics/snapshot.h"

namespace ibscope::collectors {

// Adds the series of switches, tiers, hosts and jobs, apart from those that come from a dropped counter.
void add_group_metrics(const GroupTotals& totals, const HostLoads& loads, CounterSet dropped,
                       metrics::Snapshot& snapshot);

}  // namespace ibscope::collectors
