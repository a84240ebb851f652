#include "fabric/sysfs/local_sweep.h"

#include <algorithm>

namespace ibscope::sysfs {
namespace {

// This host's ports are read on demand, and an average over a long time is no current rate.
constexpr std::chrono::minutes kLongestLocalInterval{2};

}  // namespace

void LocalSweep::add(const Device& device, const DevicePort& port, const PortTotals& totals) {
  PortSample sample{totals.counts, totals.saturated, totals.wait_seconds, time, {}};
  CounterSet in_flits;
  for (const Counter data : {Counter::kXmitData, Counter::kRcvData}) {
    if (const std::optional<uint64_t> count = totals.counts.get(data); count && totals.unscaled.has(data)) {
      sample.totals.set(data, *count / spec_of(data).scale);
    } else if (port.protocol == Protocol::kOmniPath) {
      in_flits.add(data);
    }
  }
  sample.totals.forget(in_flits);
  ports.push_back({.device = device.name,
                   .id = {device.guid, static_cast<uint8_t>(port.number)},
                   .lid = port.lid,
                   .state = port.state ? std::optional(static_cast<PortState>(*port.state)) : std::nullopt,
                   .rate = port.link_rate(),
                   .capacity = port.bytes_per_second(),
                   .sample = sample});
}

void LocalSweep::compare_with(const LocalSweep& before) {
  errors = before.errors;
  errors.forget_quiet(time);
  for (Port& port : ports) {
    const auto earlier = std::find_if(before.ports.begin(), before.ports.end(), [&](const Port& other) {
      return other.id == port.id && other.device == port.device;
    });
    PortSample baseline;
    if (earlier != before.ports.end()) {
      has_baseline = true;
      errors.note(port.device, port.id, earlier->sample, port.sample);
      if (time - before.time <= kLongestLocalInterval) {
        baseline = earlier->sample;
        interval = time - before.time;
      }
    }
    port.rates = port_rates_between(baseline, port.sample, port.rate);
    // An Ethernet port has a capacity, and no InfiniBand rate.
    if (port.capacity && port.rates.transmit_bytes_per_second) {
      port.rates.utilisation = *port.rates.transmit_bytes_per_second / *port.capacity;
    }
  }
}

}  // namespace ibscope::sysfs
