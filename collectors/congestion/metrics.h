#pragma once

#include <map>

#include "collectors/common/metrics_profile.h"
#include "collectors/common/topology_labels.h"
#include "fabric/congestion/fabric_congestion.h"
#include "fabric/jobs/held_time.h"
#include "metrics/snapshot.h"

namespace ibscope::collectors {

// The most roots, victims and jobs that get series.
struct CongestionLimits {
  unsigned roots = 100;
  unsigned victims = 1000;
  unsigned jobs = 1000;
};

// `jobs` is null if the jobs are unknown.
void add_congestion_metrics(const FabricCongestion& congestion, const JobTable* jobs,
                            const TopologyLabels& labels, const CongestionLimits& limits,
                            metrics::Snapshot& snapshot);
// In the full profile every linked switch port starts at 0, so that its first episode shows as an increase.
void add_root_seconds(const std::shared_ptr<const Topology>& topology, const TopologyLabels& labels,
                      std::map<PortId, double> seconds, MetricsProfile profile, metrics::Snapshot& snapshot);
void add_held_time(const HeldTime& held, const CongestionLimits& limits, metrics::Snapshot& snapshot);

}  // namespace ibscope::collectors
