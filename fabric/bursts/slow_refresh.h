#pragma once

#include "fabric/bursts/steps.h"

namespace ibscope {

// Whether the readings come from a copy of the counters that the device renews less often than it was read.
bool refreshes_slowly(const PortSteps& port);

// Whether some counter was seen to change as often as it was read. A nearly idle port shows neither this nor
// the above.
bool keeps_up(const PortSteps& port);

}  // namespace ibscope
