#pragma once

#include "collectors/collector.h"

namespace ibscope::collectors {

// The optional PerfMgt counters: errors and discards by reason, waits by VL, data by SL, and FEC.
CollectorSpec details_collector();

}  // namespace ibscope::collectors
