#pragma once

#include <vector>

#include "collectors/collector.h"

namespace ibscope::collectors {

// Each collector comes after the one that gives what it needs.
std::vector<CollectorSpec> all_collectors();

}  // namespace ibscope::collectors
