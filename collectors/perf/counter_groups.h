#pragma once

#include "fabric/model/counter.h"
#include "support/flag.h"

namespace ibscope::collectors {

// Adds to `dropped` the groups of counters, or single ones, that the operator names.
Flag drop_counters_flag(CounterSet& dropped);

}  // namespace ibscope::collectors
