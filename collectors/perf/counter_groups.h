#pragma once

#include "fabric/model/counter.h"
#include "support/flag.h"

namespace ibscope::collectors {

// Returns --collector.perf.drop, which adds the named counters or groups of counters to `dropped`.
Flag drop_counters_flag(CounterSet& dropped);

}  // namespace ibscope::collectors
