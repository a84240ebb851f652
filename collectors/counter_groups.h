#pragma once

#include "collectors/flag.h"
#include "fabric/model/counter.h"

namespace ibscope {

// Adds to `dropped` the groups of counters, or single ones, that the operator names.
Flag drop_counters_flag(CounterSet& dropped);

}  // namespace ibscope
