#pragma once

#include "collectors/collector.h"

namespace ibscope::collectors {

CollectorSpec mtu_collector();

}  // namespace ibscope::collectors
