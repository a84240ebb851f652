#pragma once

#include <string>

namespace ibscope::runtime {

// Returns the process_* metrics that Prometheus clients have, as text. What cannot be read is left out.
std::string process_metrics();

}  // namespace ibscope::runtime
