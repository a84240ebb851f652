#pragma once

#include "collectors/common/topology_labels.h"
#include "fabric/details/detail_counters.h"
#include "metrics/snapshot.h"

namespace ibscope::collectors {

// The detail counters by port index; null where nothing was read.
using DetailRows = std::vector<std::shared_ptr<const DetailCounters>>;

// The details collector's result: each counter that some port has, by port index and in the metric's unit.
struct DetailColumns {
  std::shared_ptr<const Topology> topology;
  std::vector<std::pair<const DetailSlot*, metrics::ValueAt>> totals = {};
};

DetailColumns add_detail_metrics(const std::shared_ptr<const Topology>& topology,
                                 const TopologyLabels& labels, const std::shared_ptr<const DetailRows>& rows,
                                 metrics::Snapshot& snapshot);

}  // namespace ibscope::collectors
