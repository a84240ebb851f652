#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "fabric/counters/sweep.h"

namespace ibscope {

// What a port did between two sweeps. A value is unknown if either sweep missed the port, or if its counter
// was stuck or cleared.
struct PortRates {
  std::optional<double> transmit_bytes_per_second;
  std::optional<double> receive_bytes_per_second;
  std::optional<double> utilisation;  // What it sent, over its capacity.
  std::optional<double> wait_ticks_per_second;
  std::optional<double> stall_share;  // Share of the time spent waiting. Needs the tick's length.

  bool read_before = false;  // The earlier sweep read the port.
  bool not_polled = false;   // Sweeps leave the port out on purpose.
  bool wait_stuck = false;
  bool traffic_stuck = false;
  // Sending and waiting add up to more than all the time, so the port's ticks are shorter than assumed.
  bool tick_rule_wrong = false;

  bool tick_length_unknown() const { return wait_ticks_per_second && !stall_share; }
};

struct FabricRates {
  std::shared_ptr<const Topology> topology;  // The later sweep's.
  std::vector<PortRates> ports;              // As in the topology.
  Duration interval = {};
};

// `rate` is the link's rate, or nothing if it changed between the samples.
PortRates port_rates_between(const PortSample& earlier, const PortSample& later,
                             std::optional<LinkRate> rate);

// The two sweeps may have different topologies.
FabricRates rates_between(const Sweep& earlier, const Sweep& later);

}  // namespace ibscope
