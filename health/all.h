#pragma once

#include <vector>

#include "health/check.h"

namespace ibscope::health {

// Returns the table of checks, in the order in which reports list them.
const std::vector<Check>& all_checks();
// Returns each name in that table once.
std::vector<std::string_view> check_names();

}  // namespace ibscope::health
