#pragma once

#include <optional>
#include <string>
#include <vector>

#include "health/fabric_state.h"

namespace ibscope::runtime {

// Returns the metrics on these collectors' runs and on the last write of the state file, as exposition text.
std::string status_metrics(const std::vector<health::CollectorStatus>& collectors,
                           std::optional<bool> state_written);

}  // namespace ibscope::runtime
