#pragma once

#include "health/check.h"

namespace ibscope::health {

// Error counters that have risen lately.
Check errors_check();
Check local_errors_check();

}  // namespace ibscope::health
