#pragma once

#include "fabric/counters/wait_seconds.h"
#include "fabric/sysfs/device.h"
#include "fabric/sysfs/dual_source_counter.h"

namespace ibscope::sysfs {

struct PortTotals {
  CounterValues counts;
  // The counters taken from hw_counters, where data is in bytes already.
  CounterSet unscaled;
  CounterSet saturated;
  CounterSet on_wide;  // The counts that follow their 64-bit source.
  std::optional<double> wait_seconds;
  uint64_t clears = 0;
};

// Turns the readings of this host's ports into counts that can be trusted. Ports go by device name and
// number, as their series do, and are remembered while they are away.
class PortCounts {
 public:
  // `bytes_per_tick` is the capacity lost for each count of PortXmitWait, or 0 if that is not known.
  PortCounts(const SavedCounters& saved, double bytes_per_tick);

  // `by_mad` has the 64-bit counters that the port has just given, if any.
  PortTotals update(const Device& device, const DevicePort& port, const CounterValues& by_mad);

  SavedCounters to_save() const;

 private:
  struct History {
    std::array<DualSourceCounter, kCounterCount> counters;
    CounterSet from_driver;
    bool traffic_is_wide = false;
    uint64_t clears = 0;
    WaitSeconds wait;
    double seconds_per_tick = 0;
  };

  static DualSourceCounter::Readings readings_of(const CounterSpec& spec, const Device& device,
                                                 const DevicePort& port, const CounterValues& by_mad,
                                                 History& history);
  std::optional<double> wait_seconds(const DevicePort& port, const PortTotals& totals,
                                     History& history) const;

  const double bytes_per_tick_;
  std::map<std::string, History> ports_;
};

}  // namespace ibscope::sysfs
