#include "fabric/counters/analysed_sweep.h"

namespace ibscope {

AnalysedSweep SweepHistory::add(std::shared_ptr<const AnalysedTopology> fabric, Sweep sweep,
                                const JobTable* jobs) {
  std::shared_ptr<const FabricRates> rates;
  if (previous_) {
    rates = std::make_shared<const FabricRates>(rates_between(*previous_, sweep));
    errors_.note(*previous_, sweep);
  }
  errors_.forget_quiet(sweep.started);
  previous_ = std::make_shared<const Sweep>(std::move(sweep));
  links_.add(*fabric, previous_, jobs);
  return {std::move(fabric), previous_, std::move(rates), errors_, links_.share_history()};
}

}  // namespace ibscope
