#pragma once

#include "health/check.h"

namespace ibscope::health {

// Adapters whose MTU is below that of others, or cannot be read.
Check mtu_check();

}  // namespace ibscope::health
