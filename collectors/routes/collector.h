#pragma once

#include "collectors/collector.h"
#include "fabric/analysis/analysed_topology.h"
#include "fabric/routes/path.h"

namespace ibscope::collectors {

using ChoosePaths = std::function<std::vector<PathRequest>(const AnalysedTopology&)>;

// With `only`, the collector reads no more than those paths use, and audits nothing.
CollectorSpec routes_collector(const ChoosePaths& only = {});

}  // namespace ibscope::collectors
