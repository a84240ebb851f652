#pragma once

#include "health/check.h"

namespace ibscope::health {

// Nodes that do not answer, links that are down or degraded, lost uplinks and wrong cabling.
Check links_check();

}  // namespace ibscope::health
