#pragma once

#include "collectors/collector.h"

namespace ibscope::collectors {

// This host's own adapters and ports.
CollectorSpec sysfs_collector();

}  // namespace ibscope::collectors
