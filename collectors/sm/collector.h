#pragma once

#include "collectors/collector.h"

namespace ibscope::collectors {

// The subnet managers, and which of them is the master.
CollectorSpec sm_collector();

}  // namespace ibscope::collectors
