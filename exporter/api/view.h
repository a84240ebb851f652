#pragma once

#include "fabric/congestion/fabric_congestion.h"
#include "fabric/counters/analysed_sweep.h"
#include "fabric/model/job_table.h"
#include "fabric/sysfs/local_sweep.h"
#include "health/fabric_state.h"

namespace ibscope::api {

// A FabricState with some results looked up once, since routes read them for every port. Each may be null.
struct View : health::FabricState {
  explicit View(FabricState state) : FabricState(std::move(state)) {}

  std::shared_ptr<const AnalysedTopology> topology = results.find<AnalysedTopology>();
  std::shared_ptr<const AnalysedSweep> sweep = results.find<AnalysedSweep>();
  std::shared_ptr<const FabricCongestion> congestion = results.find<FabricCongestion>();
  std::shared_ptr<const sysfs::LocalSweep> local = results.find<sysfs::LocalSweep>();
  std::shared_ptr<const JobTable> jobs = results.find<JobTable>();
};

}  // namespace ibscope::api
