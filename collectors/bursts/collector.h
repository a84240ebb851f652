#pragma once

#include "collectors/collector.h"

namespace ibscope::collectors {

CollectorSpec bursts_collector();

}  // namespace ibscope::collectors
