#pragma once

#include "collectors/collector.h"

namespace ibscope::collectors {

CollectorSpec links_collector();

}  // namespace ibscope::collectors
