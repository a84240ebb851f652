#include "fabric/sysfs/stand_ins.h"

#include <algorithm>
#include <utility>

// Each file in counters/ is a request to the firmware, and one MAD has them all. But the two need not be the
// same counters: mlx5's files have the function's own traffic, where its firmware may answer with the whole
// port's, and a 64-bit error counter is cleared apart from its narrow twin. So a file is skipped only once it
// has shown what the MAD shows. Errors are judged one by one. Data and packets are judged together, since
// multicast counts would often agree at 0.
//
// A port returns to its files, within the same reading, when its MAD fails or shows a lower count, and when
// the driver has been reloaded. It stays on them until they agree again.
namespace ibscope::sysfs {
namespace {

// The files are read first, so the MAD may have counted our own requests and replies. The subnet manager has
// sent an Active port far more than this.
constexpr uint64_t kOwnPackets = 6;
constexpr uint64_t kWordsInOwnPacket = 83;

uint64_t own_traffic_in(const CounterSpec& spec) {
  return counts_traffic(spec) ? kOwnPackets * (spec.scale == 1 ? 1 : kWordsInOwnPacket) : 0;
}

void copy_counts(const CounterValues& counts, CounterSet wanted, CounterValues& files) {
  for (const CounterSpec& spec : kCounters) {
    if (const std::optional<uint64_t> count = counts.get(spec.id); count && wanted.has(spec.id)) {
      files.set(spec.id, *count);
    }
  }
}

}  // namespace

SkippedFiles StandIns::files_to_skip(TimePoint now) const {
  SkippedFiles skipped;
  for (const auto& [name, port] : ports_) {
    if (!port.agreed.empty() && now - port.compared < kComparedEvery) {
      skipped[name.first][name.second] = port.agreed;
    }
  }
  return skipped;
}

bool StandIns::Port::can_fill(CounterSet skipped, const MadCounters& by_mad) const {
  return std::all_of(kCounters.begin(), kCounters.end(), [&](const CounterSpec& spec) {
    const std::optional<uint64_t> count = by_mad.as_files.get(spec.id);
    return !skipped.has(spec.id) || (count && count >= last.get(spec.id));
  });
}

std::vector<PortName> StandIns::fill_in(std::vector<Device>& devices, const MadReadings& by_mad) {
  std::vector<PortName> to_read;
  for (Device& device : devices) {
    for (DevicePort& port : device.ports) {
      if (port.skipped.empty()) {
        continue;
      }
      const PortName name{device.name, port.number};
      Port& known = ports_[name];
      const auto answer = by_mad.find(name);
      known.read_after_mad = answer == by_mad.end() || known.instance != device.instance ||
                             !known.can_fill(port.skipped, answer->second);
      if (known.read_after_mad) {
        to_read.push_back(name);
      } else {
        copy_counts(answer->second.as_files, port.skipped, port.counters);
      }
    }
  }
  return to_read;
}

void StandIns::carry_over(const Device& device, DevicePort& port, const MadCounters& by_mad) {
  Port& known = ports_[{device.name, port.number}];
  for (const CounterSpec& spec : kCounters) {
    const std::optional<uint64_t> file = port.counters.get(spec.id);
    if (!counts_traffic(spec) || port.skipped.has(spec.id) || !file) {
      continue;
    }
    const uint64_t reading = *file;
    const uint64_t last = known.last.get(spec.id).value_or(0);
    uint64_t carried_over = known.carried_over.get(spec.id).value_or(0);
    if (reading < last) {
      // rate() takes any fall for a start from 0, so a small one would count nearly the whole total again.
      const bool may_be_reset =
          known.instance != device.instance || by_mad.as_files.get(spec.id).value_or(last) < last;
      const bool reset = reading < known.last_in_file.get(spec.id) || (may_be_reset && reading < last / 2);
      carried_over = reset ? 0 : last - reading;
    }
    known.last_in_file.set(spec.id, reading);
    known.carried_over.set(spec.id, carried_over);
    port.counters.set(spec.id, reading + carried_over);
  }
}

bool StandIns::Port::agrees(const CounterSpec& spec, const DevicePort& port,
                            const MadCounters& by_mad) const {
  const std::optional<uint64_t> in_file = port.counters.get(spec.id);
  const std::optional<uint64_t> in_mad = by_mad.as_files.get(spec.id);
  if (!in_file || !in_mad || *in_mad < *in_file || port.unfilled.has(spec.id) ||
      carried_over.get(spec.id).value_or(0) != 0) {
    return false;
  }
  // It takes a quiet moment to show that two counters are one. From then on it is enough that the file lies
  // between two MADs.
  return *in_mad - *in_file <= own_traffic_in(spec) || (agreed.has(spec.id) && in_file >= last.get(spec.id));
}

CounterSet StandIns::Port::agreeing_traffic(const DevicePort& port, const MadCounters& by_mad) const {
  // A file of 32 bits sticks where the MAD goes on. Beside counters_ext/, all in counters/ have 32 bits.
  if (!port.counters_ext.empty() || !shows_wide_traffic(port)) {
    return {};
  }
  CounterSet traffic;
  for (const CounterSpec& spec : kCounters) {
    if (counts_traffic(spec) && by_mad.as_files.get(spec.id) && port.counters.get(spec.id)) {
      if (!agrees(spec, port, by_mad)) {
        return {};
      }
      traffic.add(spec.id);
    }
  }
  return traffic;
}

void StandIns::compare(const Device& device, const DevicePort& port, const MadCounters& by_mad,
                       CounterSet on_wide, TimePoint now) {
  Port& known = ports_[{device.name, port.number}];
  if (std::exchange(known.instance, device.instance) != device.instance) {
    known.agreed = {};
  }
  CounterSet agreed;
  // A virtual function's MAD may be answered for its whole card.
  if (!std::exchange(known.read_after_mad, false) && device.role != DeviceRole::kVirtualFunction) {
    agreed = known.agreeing_traffic(port, by_mad);
    for (const CounterSpec& spec : kCounters) {
      // A count that is accumulated from its file must see each clear of that file.
      const bool needs_file = by_mad.wide_errors.get(spec.id) && !on_wide.has(spec.id);
      if (!counts_traffic(spec) && !needs_file && known.agrees(spec, port, by_mad)) {
        agreed.add(spec.id);
      }
    }
  }
  known.agreed = agreed;
  known.compared = port.skipped.empty() ? now : known.compared;
  for (const CounterSpec& spec : kCounters) {
    if (const std::optional<uint64_t> count = port.counters.get(spec.id)) {
      known.last.set(spec.id, *count - known.carried_over.get(spec.id).value_or(0));
    }
  }
}

}  // namespace ibscope::sysfs
