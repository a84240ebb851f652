#pragma once

#include "fabric/congestion/fabric_congestion.h"
#include "health/check.h"

namespace ibscope::health {

// The part of the congestion check that reports roots. Those that are only notes are gathered, like with
// like.
Findings judge_roots(const FabricCongestion& congestion, const FabricState& state);

}  // namespace ibscope::health
