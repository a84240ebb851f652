#pragma once

#include "collectors/collector.h"

namespace ibscope {

CollectorSpec topology_collector();

}  // namespace ibscope
