#pragma once

#include "health/fabric_state.h"

namespace ibscope::health {

// Returns how long ago a walk, or a sweep and the queries after it, last covered the fabric's links. Returns
// nothing if no link's state is known, as with a topology from a file.
std::optional<Duration> age_of_links(const FabricState& state);

// Returns why the links may no longer be as the topology has them, or "" if they have been seen lately.
std::string why_links_are_stale(const FabricState& state);

}  // namespace ibscope::health
