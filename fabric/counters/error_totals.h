#pragma once

#include "fabric/counters/analysed_sweep.h"
#include "fabric/sysfs/local_sweep.h"

namespace ibscope {

// How much these counts of errors matter, for putting the worst first. A drop outweighs many symbol errors.
double weight_of(Counter counter, uint64_t count);
double weight_of(const CounterValues& counts);

// The fabric's are worked out once for each sweep.
OutlyingTotals outlying_totals(const AnalysedSweep& swept);
OutlyingTotals outlying_totals(const sysfs::LocalSweep& local);

}  // namespace ibscope
