#pragma once

#include "health/check.h"

namespace ibscope::health {

// QoS settings that starve a lane, differ between ports or cannot be read.
Check qos_check();

}  // namespace ibscope::health
