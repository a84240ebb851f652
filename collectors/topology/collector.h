#pragma once

#include "collectors/collector.h"

namespace ibscope::collectors {

CollectorSpec topology_collector();

}  // namespace ibscope::collectors
