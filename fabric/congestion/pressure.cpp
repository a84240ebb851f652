#include "fabric/congestion/pressure.h"

#include <algorithm>

#include "fabric/congestion/adapter_stalls.h"

namespace ibscope {
namespace {

constexpr double kLongestTickBytesPerLane = 32;
constexpr double kFrozenStallFrom = 0.8;

Pressure pressure_of(const PortRates& own, const PortRates& peer, LinkRate rate,
                     const std::optional<AdapterStall>& adapter, const CongestionThresholds& thresholds) {
  Pressure pressure;
  pressure.bytes_per_second =
      own.transmit_bytes_per_second ? own.transmit_bytes_per_second : peer.receive_bytes_per_second;
  pressure.utilisation = own.utilisation;
  if (!own.transmit_bytes_per_second && peer.receive_bytes_per_second) {
    pressure.utilisation = *peer.receive_bytes_per_second / rate.bytes_per_second();
  }
  pressure.busy = pressure.sending() >= thresholds.busy;

  const double not_sending = 1 - std::min(pressure.sending(), 1.0);
  if (own.stall_share) {
    pressure.stall_share = std::min(*own.stall_share, own.tick_rule_wrong ? not_sending : 1);
    pressure.waiting = *pressure.stall_share >= thresholds.stalled ? Waiting::kStalled : Waiting::kNo;
  } else if (own.wait_ticks_per_second || own.wait_stuck) {
    if (adapter) {
      pressure.likely_stall_share = adapter->estimate;
      pressure.waits_far_more_than_peers = adapter->far_more_than_peers;
      pressure.likely_stall_supported = adapter->supported;
    } else if (own.wait_ticks_per_second) {
      pressure.likely_stall_share =
          std::min(*own.wait_ticks_per_second * longest_tick_seconds(rate), not_sending);
    }
    // Whatever its ticks say, a busy port has little time left to lose.
    const bool may_stall = !pressure.busy && pressure.longest_wait() >= thresholds.stalled;
    pressure.waiting = may_stall ? Waiting::kPerhaps : Waiting::kNo;
  }
  return pressure;
}

}  // namespace

double longest_tick_seconds(LinkRate rate) {
  return kLongestTickBytesPerLane * rate.lanes / rate.bytes_per_second();
}

double Pressure::longest_wait() const {
  return stall_share.value_or(likely_stall_share.value_or(1 - std::min(sending(), 1.0)));
}

bool Pressure::frozen() const {
  return stall_share.value_or(0) >= kFrozenStallFrom && utilisation.value_or(1) < kFrozenBelow;
}

std::vector<Pressure> read_pressures(const FlowGraph& graph, const FabricRates& rates,
                                     const CongestionThresholds& thresholds) {
  const std::vector<std::optional<AdapterStall>> adapter =
      estimate_adapter_stalls(graph, rates, thresholds.stalled);
  std::vector<Pressure> pressures(rates.ports.size());
  for (size_t port = 0; port < pressures.size(); ++port) {
    if (const std::optional<size_t> peer = graph.peer(port)) {
      pressures[port] = pressure_of(rates.ports[port], rates.ports[*peer],
                                    graph.topology().ports()[port].rate.value(), adapter[port], thresholds);
    }
  }
  return pressures;
}

}  // namespace ibscope
