#pragma once

#include "collectors/collector.h"

namespace ibscope::collectors {

CollectorSpec congestion_collector();

}  // namespace ibscope::collectors
