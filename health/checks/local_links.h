#pragma once

#include "health/check.h"

namespace ibscope::health {

// This host's ports that are down or not Active.
Check local_links_check();

}  // namespace ibscope::health
