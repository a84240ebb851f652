#include "fabric/counters/rates.h"

#include <algorithm>
#include <array>

namespace ibscope {
namespace {

// The most that utilisation and stall share may add up to. It is above 1 because a device may refresh its
// counters only now and then.
constexpr double kMostSendingAndWaiting = 1.25;

// A fall in any of these counters spoils them all: a clear takes several at once, and the others may have
// passed their old values since.
bool was_cleared_between(const PortSample& earlier, const PortSample& later) {
  constexpr std::array kUsed{Counter::kXmitData, Counter::kRcvData, Counter::kXmitWait};
  return std::any_of(kUsed.begin(), kUsed.end(), [&](Counter counter) {
    return later.totals.get(counter).value_or(UINT64_MAX) < earlier.totals.get(counter).value_or(0);
  });
}

}  // namespace

PortRates port_rates_between(const PortSample& earlier, const PortSample& later,
                             std::optional<LinkRate> rate) {
  PortRates rates;
  rates.read_before = !earlier.totals.known().empty();
  rates.wait_stuck = later.saturated.has(Counter::kXmitWait);
  rates.traffic_stuck = later.saturated.has(Counter::kXmitData) || later.saturated.has(Counter::kRcvData);
  const double seconds = to_seconds(later.time - earlier.time);
  if (seconds <= 0 || was_cleared_between(earlier, later)) {
    return rates;
  }
  const auto per_second = [&](Counter counter) -> std::optional<double> {
    const std::optional<uint64_t> from = earlier.totals.get(counter);
    const std::optional<uint64_t> to = later.totals.get(counter);
    if (!from || !to || later.saturated.has(counter)) {
      return std::nullopt;
    }
    return static_cast<double>(*to - *from) * spec_of(counter).scale / seconds;
  };
  rates.transmit_bytes_per_second = per_second(Counter::kXmitData);
  rates.receive_bytes_per_second = per_second(Counter::kRcvData);
  rates.wait_ticks_per_second = per_second(Counter::kXmitWait);
  if (rate && rates.transmit_bytes_per_second) {
    rates.utilisation = *rates.transmit_bytes_per_second / rate->bytes_per_second();
  }
  if (rate && earlier.wait_seconds && later.wait_seconds && *later.wait_seconds >= *earlier.wait_seconds) {
    rates.stall_share = (*later.wait_seconds - *earlier.wait_seconds) / seconds;
    rates.tick_rule_wrong =
        *rates.stall_share + std::min(rates.utilisation.value_or(0), 1.0) > kMostSendingAndWaiting;
  }
  return rates;
}

FabricRates rates_between(const Sweep& earlier, const Sweep& later) {
  const std::vector<Port>& old_ports = earlier.topology->ports();
  FabricRates rates{later.topology, {}, later.started - earlier.started};
  rates.ports.reserve(later.ports.size());
  // Both lists are sorted by id.
  size_t old = 0;
  for (size_t index = 0; index < later.ports.size(); ++index) {
    const Port& port = later.topology->ports()[index];
    while (old < old_ports.size() && old_ports[old].id < port.id) {
      ++old;
    }
    const bool known = old < old_ports.size() && old_ports[old].id == port.id;
    const bool same_link = known && old_ports[old].rate == port.rate && old_ports[old].peer == port.peer;
    rates.ports.push_back(port_rates_between(known ? earlier.ports[old] : PortSample(), later.ports[index],
                                             same_link ? port.rate : std::nullopt));
    rates.ports.back().not_polled = later.leaves_out(index);
  }
  return rates;
}

}  // namespace ibscope
