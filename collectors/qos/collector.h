#pragma once

#include "collectors/collector.h"

namespace ibscope {

// Each port's SL2VL and VL arbitration settings, and what they do to the link.
CollectorSpec qos_collector();

}  // namespace ibscope
