#pragma once

#include "health/check.h"

namespace ibscope::health {

// Congestion roots, and switch ports whose waits cannot be measured.
Check congestion_check();

}  // namespace ibscope::health
