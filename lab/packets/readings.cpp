#include "lab/packets/readings.h"

#include <algorithm>

namespace ibscope::packets {
namespace {

constexpr std::chrono::seconds kBetweenSweeps{10};
constexpr double kNarrowMaximum = UINT32_MAX;
// The rest of a full link goes to flow control.
constexpr double kDataShare = 0.99;

PortId port_id_of(const Link& link) {
  return {link.from + 1, link.port};
}

std::shared_ptr<const Topology> topology_of(const Network& network, Speed speed) {
  std::vector<Node> nodes;
  std::vector<Port> ports;
  for (size_t device = 0; device < network.devices.size(); ++device) {
    nodes.push_back(
        {.guid = device + 1, .kind = network.is_host(device) ? NodeKind::kAdapter : NodeKind::kSwitch});
  }
  for (size_t index = 0; index < network.links.size(); ++index) {
    const Link& link = network.links[index];
    ports.push_back({.id = port_id_of(link),
                     .link = link.lost ? LinkStatus::kDown : LinkStatus::kUp,
                     .state = link.lost ? PortState::kDown : PortState::kActive,
                     .peer = port_id_of(network.links[Network::reverse(index)]),
                     .rate = LinkRate{speed, link.lanes},
                     .enabled = {static_cast<uint16_t>(1U << static_cast<unsigned>(speed)), 0b10110}});
  }
  return std::make_shared<const Topology>(std::move(nodes), std::move(ports));
}

struct WaitCounter {
  double start = 0;
  double seconds_per_tick = 0;
  bool narrow = false;
  bool length_told = false;

  void read(double seconds_waited, PortSample& sample) const {
    const double ticks = start + seconds_waited / seconds_per_tick;
    const bool stuck = narrow && ticks >= kNarrowMaximum;
    sample.totals.set(Counter::kXmitWait, static_cast<uint64_t>(stuck ? kNarrowMaximum : ticks));
    if (stuck) {
      sample.saturated.add(Counter::kXmitWait);
    } else if (length_told) {
      sample.wait_seconds = ticks * seconds_per_tick;
    }
  }
};

}  // namespace

Readings take_readings(const Network& network, const std::vector<LinkRecord>& records, WaitCounters counters,
                       Dice& dice) {
  const bool edr = counters == WaitCounters::kNarrowEdr;
  const Speed speed = edr ? Speed::kEdr : Speed::kHdr;
  const double full_rate = LinkRate{speed, 4}.bytes_per_second();
  const double adapter_tick_bytes = dice.chance(0.5) ? 1 : 8;
  const bool narrow_adapters = dice.chance(0.5);

  Readings readings;
  readings.earlier.topology = topology_of(network, speed);
  readings.earlier.ports.resize(network.links.size());
  readings.later = readings.earlier;
  readings.later.started += kBetweenSweeps;
  readings.link_of_port.resize(network.links.size());
  for (size_t index = 0; index < network.links.size(); ++index) {
    const Link& link = network.links[index];
    const size_t port = readings.earlier.topology->find_port(port_id_of(link)).value();
    readings.link_of_port[port] = index;

    const bool host = network.is_host(link.from);
    const double switch_tick_bytes = edr ? 32 * link.lanes : 8;
    const WaitCounter wait{
        .start = edr ? std::min(dice.real(0, 1 / 0.9), 1.0) * kNarrowMaximum : 0,
        .seconds_per_tick = (host ? adapter_tick_bytes : switch_tick_bytes) / (full_rate * link.capacity()),
        .narrow = counters != WaitCounters::kWideOnSwitches || (host && narrow_adapters),
        .length_told = !host};
    const double sending = records[index].sending;
    const double waited = records[index].waiting + dice.real(0, 0.01) * sending * sending;
    const auto read = [&](double seconds, Sweep& sweep) {
      if (dice.chance(0.002)) {
        return;
      }
      PortSample& sample = sweep.ports[port];
      const double words = seconds * full_rate * link.capacity() * kDataShare / 4;
      sample.time = sweep.started;
      sample.totals.set(Counter::kXmitData, static_cast<uint64_t>(sending * words));
      sample.totals.set(Counter::kRcvData,
                        static_cast<uint64_t>(records[Network::reverse(index)].sending * words));
      wait.read(waited * seconds, sample);
    };
    read(0, readings.earlier);
    read(to_seconds(kBetweenSweeps) * dice.real(0.99, 1.01), readings.later);
  }
  return readings;
}

}  // namespace ibscope::packets
