#pragma once

#include <vector>

#include "health/check.h"

namespace ibscope::health {

// Returns the table of checks, in the order in which reports list them.
const std::vector<Check>& all_checks();
// Returns the names of all checks, without repeats.
std::vector<std::string_view> check_names();

}  // namespace ibscope::health
