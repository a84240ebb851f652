#pragma once

#include "metrics/snapshot.h"

namespace ibscope::metrics {

// The process_* metrics that every Prometheus client has. What cannot be read is left out.
void add_process_metrics(Snapshot& snapshot);

}  // namespace ibscope::metrics
