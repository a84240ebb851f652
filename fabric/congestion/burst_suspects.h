#pragma once

#include <map>
#include <vector>

#include "fabric/congestion/wait_shares.h"

namespace ibscope {

// Collects the switches whose ports are worth a fast reading, while the diagnosis goes through them.
class BurstSuspects {
 public:
  BurstSuspects(const FlowGraph& graph, const std::vector<Pressure>& pressures,
                const Coincidences& coincidences)
      : graph_(graph), pressures_(pressures), coincidences_(coincidences) {}

  // `waits` are the switch's, divided with the coincidences.
  void consider(size_t node, const std::vector<FeederWait>& waits);
  // The one with the longest stall comes first.
  std::vector<BurstSuspect> take() &&;

 private:
  void consider_means(size_t node, const std::vector<FeederWait>& waits);

  const FlowGraph& graph_;
  const std::vector<Pressure>& pressures_;
  const Coincidences& coincidences_;
  std::multimap<double, BurstSuspect, std::greater<>> by_stall_;
};

}  // namespace ibscope
