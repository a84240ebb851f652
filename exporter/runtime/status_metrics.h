#pragma once

#include <optional>
#include <string>
#include <vector>

#include "health/fabric_state.h"

namespace ibscope::runtime {

// Returns, as text, how these collectors are faring and whether the state file could be written.
std::string status_metrics(const std::vector<health::CollectorStatus>& collectors,
                           std::optional<bool> state_written);

}  // namespace ibscope::runtime
