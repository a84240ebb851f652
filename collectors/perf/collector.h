#pragma once

#include "collectors/collector.h"

namespace ibscope {

CollectorSpec perf_collector();

}  // namespace ibscope
