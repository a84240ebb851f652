#pragma once

#include "fabric/analysis/analysed_topology.h"
#include "fabric/bursts/burst_report.h"
#include "fabric/congestion/diagnosis.h"

namespace ibscope {

// The congestion collector's result: the last two sweeps, diagnosed. All indices refer to `fabric`.
struct FabricCongestion {
  std::shared_ptr<const AnalysedTopology> fabric;
  std::shared_ptr<const FabricRates> rates;
  std::vector<Root> roots;  // All that RootTracker reports, however few are exported.
  CongestionThresholds thresholds = {};
  TimePoint time = {};  // When the later sweep started.
  std::vector<BurstSuspect> burst_suspects = {};
};

}  // namespace ibscope
