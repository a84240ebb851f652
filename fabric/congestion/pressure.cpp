#include "fabric/congestion/pressure.h"

#include <algorithm>

namespace ibscope {
namespace {

constexpr double kLongestTickBytesPerLane = 32;
// Nearly every port in use waits now and then.
constexpr double kTrickleOfWaits = 0.001;
// Timeouts let a little through a deadlock.
constexpr double kFrozenBelow = 0.02;

Pressure pressure_of(const PortRates& own, const PortRates& peer, LinkRate rate,
                     const CongestionThresholds& thresholds) {
  Pressure pressure;
  pressure.bytes_per_second =
      own.transmit_bytes_per_second ? own.transmit_bytes_per_second : peer.receive_bytes_per_second;
  pressure.utilisation = own.utilisation;
  if (!own.transmit_bytes_per_second && peer.receive_bytes_per_second) {
    pressure.utilisation = *peer.receive_bytes_per_second / rate.bytes_per_second();
  }
  pressure.busy = pressure.utilisation.value_or(0) >= thresholds.busy;

  if (own.stall_share) {
    const double not_sending = own.tick_rule_wrong ? 1 - std::min(pressure.utilisation.value_or(0), 1.0) : 1;
    pressure.stall_share = std::min(*own.stall_share, not_sending);
    pressure.waiting = *pressure.stall_share >= thresholds.stalled ? Waiting::kStalled : Waiting::kNo;
  } else if (own.wait_ticks_per_second) {
    pressure.stall_share_at_most = *own.wait_ticks_per_second * longest_tick_seconds(rate);
    pressure.waiting = pressure.stall_share_at_most >= kTrickleOfWaits ? Waiting::kPerhaps : Waiting::kNo;
  } else if (own.wait_stuck) {
    pressure.waiting = Waiting::kPerhaps;
  }
  // Whatever its ticks say, a port that sends nearly all the time has none left to stall in.
  if (pressure.waiting == Waiting::kPerhaps && pressure.utilisation.value_or(0) > 1 - thresholds.stalled) {
    pressure.waiting = Waiting::kNo;
  }
  return pressure;
}

}  // namespace

double longest_tick_seconds(LinkRate rate) {
  return kLongestTickBytesPerLane * rate.lanes / rate.bytes_per_second();
}

bool Pressure::carries_traffic() const {
  return utilisation.value_or(0) >= kLeastTraffic || stalled() || stall_share_at_most >= kTrickleOfWaits;
}

bool Pressure::full() const {
  return utilisation.value_or(0) >= kFullFrom;
}

bool Pressure::frozen() const {
  return stalled() && utilisation.value_or(1) < kFrozenBelow;
}

std::vector<Pressure> read_pressures(const FlowGraph& graph, const FabricRates& rates,
                                     const CongestionThresholds& thresholds) {
  std::vector<Pressure> pressures(rates.ports.size());
  for (size_t port = 0; port < pressures.size(); ++port) {
    if (const std::optional<size_t> peer = graph.peer(port)) {
      pressures[port] = pressure_of(rates.ports[port], rates.ports[*peer],
                                    graph.topology().ports()[port].rate.value(), thresholds);
    }
  }
  return pressures;
}

}  // namespace ibscope
