#pragma once

#include "health/check.h"

namespace ibscope::health {

// This host's ports that are down, not Active or slow, its adapters' PCIe links, and adapters that have gone.
Check local_links_check();

}  // namespace ibscope::health
