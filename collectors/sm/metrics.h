#pragma once

#include "fabric/sm/sm_report.h"
#include "metrics/snapshot.h"

namespace ibscope::collectors {

metrics::Snapshot sm_metrics(const SmReport& report, const Topology& topology);

}  // namespace ibscope::collectors
