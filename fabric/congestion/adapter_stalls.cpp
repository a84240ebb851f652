// How long an adapter's tick is
//
// Adapters of one model share a tick, and the switches' counters hem it in:
//
//  - It is no longer than lets any of them wait for more time than a port of its switch has packets queued.
//  - It is no shorter than lets some adapter behind a stalled uplink wait as long as that uplink.
//
// The estimate lies midway. With no stalled uplink there is only the upper limit, which is near the truth if
// some adapter is held up badly, and far above it if none is.

#include "fabric/congestion/adapter_stalls.h"

#include <algorithm>
#include <map>

#include "fabric/congestion/adapter_waits.h"
#include "fabric/congestion/pressure.h"

namespace ibscope {
namespace {

// As shares of the longest tick that compare_adapter_waits() allows.
struct TickLimits {
  double least = 0;
  double most = 1;
};

void narrow_at_switch(const FlowGraph& graph, const FabricRates& rates,
                      const std::vector<std::optional<AdapterWait>>& waits, double stalled, size_t node,
                      std::map<size_t, TickLimits>& limits) {
  double longest_queue = 0;
  double longest_uplink_stall = 0;
  std::map<size_t, double> longest_wait;  // By model.
  bool other_senders = false;
  for (const size_t exit : graph.exits(node)) {
    const PortRates& own = rates.ports[exit];
    longest_queue = std::max(longest_queue, own.utilisation.value_or(1) + own.stall_share.value_or(1));
    const size_t feeder = graph.peer(exit).value();
    const std::optional<AdapterWait>& wait = waits[feeder];
    if (graph.heading(exit) == FlowGraph::Heading::kUp) {
      longest_uplink_stall = std::max(longest_uplink_stall, own.stall_share.value_or(0));
    } else if (!wait) {
      other_senders = other_senders || rates.ports[feeder].utilisation.value_or(1) >= kLeastTraffic;
    } else if (wait->stall_share_at_most > 0) {
      longest_wait[wait->model] = std::max(longest_wait[wait->model], wait->stall_share_at_most);
    }
  }
  for (const auto& [model, wait] : longest_wait) {
    TickLimits& tick = limits[model];
    tick.most = std::min(tick.most, std::max(longest_queue, stalled) / wait);
    // If no tick would make them wait half as long as the uplink, their counters do not show what it does.
    if (!other_senders && longest_wait.size() == 1 && longest_uplink_stall >= stalled &&
        2 * wait >= longest_uplink_stall) {
      tick.least = std::max(tick.least, longest_uplink_stall / wait);
    }
  }
}

}  // namespace

std::vector<std::optional<AdapterStall>> estimate_adapter_stalls(const FlowGraph& graph,
                                                                 const FabricRates& rates, double stalled) {
  const std::vector<std::optional<AdapterWait>> waits = compare_adapter_waits(rates);
  std::map<size_t, TickLimits> limits;
  for (size_t node = 0; node < graph.topology().nodes().size(); ++node) {
    if (graph.topology().nodes()[node].is_switch()) {
      narrow_at_switch(graph, rates, waits, stalled, node, limits);
    }
  }
  std::vector<std::optional<AdapterStall>> stalls(waits.size());
  for (size_t port = 0; port < waits.size(); ++port) {
    if (const std::optional<AdapterWait>& wait = waits[port]) {
      const TickLimits& tick = limits[wait->model];
      const double least = tick.least > 0 ? std::min(tick.least, tick.most) : tick.most;
      const bool outlier = wait->far_more_than_peers();
      stalls[port] = {.estimate = wait->stall_share_at_most * (least + tick.most) / 2,
                      .supported = outlier || tick.least > 0,
                      .far_more_than_peers = outlier};
    }
  }
  return stalls;
}

}  // namespace ibscope
