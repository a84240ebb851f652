#pragma once

#include "collectors/collector.h"

namespace ibscope {

CollectorSpec congestion_collector();

}  // namespace ibscope
