#pragma once

#include "fabric/bursts/steps.h"

namespace ibscope {

// Whether the readings come from a copy of the counters that the device renews less often than it was read.
bool refreshes_slowly(const PortSteps& port);

}  // namespace ibscope
