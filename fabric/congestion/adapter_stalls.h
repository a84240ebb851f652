#pragma once

#include <optional>
#include <vector>

#include "fabric/congestion/flow_graph.h"
#include "fabric/counters/rates.h"

namespace ibscope {

// An adapter's stall share, estimated without the length of its tick.
struct AdapterStall {
  double estimate = 0;
  // The estimate is more than an upper limit: the switches' stalls bear it out, or the adapter waits far more
  // than the others of its model.
  bool supported = false;
  bool far_more_than_peers = false;
};

// Returns an entry for each port, which is empty unless it is an adapter's, with ticks of unknown length.
std::vector<std::optional<AdapterStall>> estimate_adapter_stalls(const FlowGraph& graph,
                                                                 const FabricRates& rates, double stalled);

}  // namespace ibscope
