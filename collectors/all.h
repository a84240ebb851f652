#pragma once

#include <vector>

#include "collectors/collector.h"

namespace ibscope::collectors {

// Returns every collector, each listed after the one whose result it needs.
std::vector<CollectorSpec> all_collectors();

}  // namespace ibscope::collectors
