#pragma once

#include "health/check.h"

namespace ibscope::health {

// Counters that show nothing, because they are stuck or cannot be read.
Check counters_check();
Check local_counters_check();

}  // namespace ibscope::health
