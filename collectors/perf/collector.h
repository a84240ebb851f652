#pragma once

#include "collectors/collector.h"

namespace ibscope::collectors {

CollectorSpec perf_collector();

}  // namespace ibscope::collectors
