#pragma once

#include "collectors/collector.h"

namespace ibscope::collectors {

// Each port's SL2VL and VL arbitration settings, and what they do to the link.
CollectorSpec qos_collector();

}  // namespace ibscope::collectors
