#pragma once

#include "health/check.h"

namespace ibscope::health {

// Unreachable destinations, loops and uneven uplinks in the forwarding tables.
Check routes_check();

}  // namespace ibscope::health
