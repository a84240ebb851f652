#pragma once

#include <vector>

#include "fabric/bursts/burst_report.h"
#include "fabric/congestion/diagnosis.h"

namespace ibscope {

// Returns the switches whose ports are worth a fast reading, the one with the longest stall first.
std::vector<BurstSuspect> find_burst_suspects(const FabricRates& rates,
                                              const CongestionThresholds& thresholds = {},
                                              const TopologyAnalysis* analysis = nullptr);

}  // namespace ibscope
