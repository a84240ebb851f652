#pragma once

#include "fabric/counters/rates.h"
#include "fabric/counters/rising_errors.h"
#include "fabric/sysfs/port_counts.h"

namespace ibscope::sysfs {

// One reading of this host's ports, in the terms of a sweep of the fabric.
struct LocalSweep {
  struct Port {
    std::string device;
    PortId id;
    Lid lid = 0;
    std::optional<PortState> state;
    std::optional<LinkRate> rate;
    std::optional<double> capacity;
    PortSample sample;
    PortRates rates = {};
  };

  std::vector<Port> ports;
  TimePoint time;
  RisingErrors errors;
  bool has_baseline = false;         // The reading before had at least one of these ports.
  std::optional<Duration> interval;  // What the rates span, if there are any.

  void add(const Device& device, const DevicePort& port, const PortTotals& totals);
  // Works out the rates and the rising errors, once all ports have been added. `before` is empty at first.
  void compare_with(const LocalSweep& before);
};

}  // namespace ibscope::sysfs
