#include "fabric/congestion/adapter_waits.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "fabric/congestion/pressure.h"

namespace ibscope {
namespace {

constexpr size_t kFewestForMedian = 3;

void compare_within_model(const FabricRates& rates, LinkRate rate, const std::vector<size_t>& ports,
                          std::vector<std::optional<AdapterWait>>& waits) {
  const auto ticks_of = [&](size_t port) { return rates.ports[port].wait_ticks_per_second.value(); };
  double tick = longest_tick_seconds(rate);
  std::vector<double> of_senders;
  for (const size_t port : ports) {
    const double utilisation = rates.ports[port].utilisation.value_or(0);
    // Readings are a little early or late, so the bound of a port that sends nearly always is too rough.
    if (ticks_of(port) > 0 && utilisation < kFullFrom) {
      tick = std::min(tick, (1 - utilisation) / ticks_of(port));
    }
    if (utilisation >= kLeastTraffic) {
      of_senders.push_back(ticks_of(port));
    }
  }
  std::optional<double> median;
  if (of_senders.size() >= kFewestForMedian) {
    const auto middle = of_senders.begin() + static_cast<std::ptrdiff_t>((of_senders.size() - 1) / 2);
    std::nth_element(of_senders.begin(), middle, of_senders.end());
    median = std::max(*middle, 1.0);
  }
  for (const size_t port : ports) {
    const double ticks = ticks_of(port);
    waits[port] = {.model = ports.front(),
                   .stall_share_at_most = ticks * tick,
                   .times_median = median ? std::optional(ticks / *median) : std::nullopt};
  }
}

}  // namespace

std::vector<std::optional<AdapterWait>> compare_adapter_waits(const FabricRates& rates) {
  const Topology& topology = *rates.topology;
  // A tick's length may depend on the link's rate too.
  std::map<std::tuple<uint32_t, uint16_t, Speed, unsigned>, std::vector<size_t>> models;
  for (size_t port = 0; port < rates.ports.size(); ++port) {
    const Node& node = topology.node_of(port);
    const std::optional<LinkRate>& rate = topology.ports()[port].rate;
    if (!node.is_switch() && rate && rates.ports[port].tick_length_unknown()) {
      models[{node.vendor_id, node.device_id, rate->speed, rate->lanes}].push_back(port);
    }
  }
  std::vector<std::optional<AdapterWait>> waits(rates.ports.size());
  for (const auto& [model, ports] : models) {
    compare_within_model(rates, topology.ports()[ports.front()].rate.value(), ports, waits);
  }
  return waits;
}

}  // namespace ibscope
