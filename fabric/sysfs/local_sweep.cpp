#include "fabric/sysfs/local_sweep.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <iterator>

namespace ibscope::sysfs {
namespace {

// This host's ports are read on demand, and an average over a long time is no current rate.
constexpr std::chrono::minutes kLongestLocalInterval{2};

std::string product_of(const Device& device) {
  return device.model.empty() && device.board.empty()
             ? ""
             : fmt::format("{}/{}/{}", device.model, device.board, device.ports.size());
}

// Such a device is on Ethernet, whatever its `link_layer` says.
bool is_iwarp(const Device& device) {
  return device.node_type == "RNIC" || device.model == "I40IW";
}

CounterValues counts_in_files(const DevicePort& port) {
  CounterValues counts = port.counters;
  // Such a 0 means that the driver does not count.
  counts.forget(port.unfilled);
  return counts;
}

const LocalSweep::Port* find_same_port(const std::vector<LocalSweep::Port>& ports,
                                       const LocalSweep::Port& port) {
  const auto found = std::find_if(ports.begin(), ports.end(), [&](const LocalSweep::Port& other) {
    return other.id == port.id && other.device == port.device;
  });
  return found == ports.end() ? nullptr : &*found;
}

PortSample with_newer_link_errors(PortSample known, const PortSample& newer) {
  for (const Counter counter : kLinkErrorCounters) {
    if (const std::optional<uint64_t> total = newer.totals.get(counter)) {
      known.totals.set(counter, *total);
    }
  }
  known.time = newer.totals.get(Counter::kLinkDowned) ? newer.time : known.time;
  return known;
}

}  // namespace

void LocalSweep::add(const Device& device) {
  if (std::any_of(device.planes.begin(), device.planes.end(), std::mem_fn(&DevicePort::active))) {
    for (const DevicePort& plane : device.planes) {
      if (plane.state && !plane.active()) {
        lost_planes.push_back({device.name, {device.guid, static_cast<uint8_t>(plane.number)}});
      }
    }
  }
  if (device.role != DeviceRole::kVirtualFunction && device.role != DeviceRole::kSmiSubDevice) {
    adapters.push_back({device.name, device.guid, device.pci_address, product_of(device), device.role,
                        device.pcie, device.pcie_maximum});
  }
}

void LocalSweep::add(const Device& device, const DevicePort& port, const PortTotals& totals,
                     const CounterValues& by_mad) {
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
  // An InfiniBand port always has counters, even where a network namespace hides them.
  const bool on_infiniband = port.protocol == Protocol::kInfiniBand || port.protocol == Protocol::kOmniPath;
  ports.push_back(
      {.device = device.name,
       .id = {device.guid, static_cast<uint8_t>(port.number)},
       .lid = port.lid,
       .state = port.state ? std::optional(static_cast<PortState>(*port.state)) : std::nullopt,
       .rate = port.link_rate(),
       .capacity = port.bytes_per_second(),
       .sample = sample,
       .protocol = is_iwarp(device) ? Protocol::kEthernet : port.protocol,
       .role = device.role,
       .product = product_of(device),
       .sm_lid = port.sm_lid,
       .never_has_counters = is_iwarp(device) || (port.lacks_counters_directory && !on_infiniband),
       .in_files = counts_in_files(port),
       .by_mad = by_mad});
}

void LocalSweep::compare_with(const LocalSweep& before) {
  errors = before.errors;
  errors.forget_quiet(time);
  links = before.links;
  links.forget_old(time);
  for (const std::vector<Port>* known : {&before.ports, &before.earlier_ports}) {
    std::copy_if(known->begin(), known->end(), std::back_inserter(earlier_ports),
                 [this](const Port& port) { return has_device(unread, port.device); });
  }
  for (Port& port : ports) {
    const Port* earlier = find_same_port(before.ports, port);
    earlier = earlier != nullptr ? earlier : find_same_port(before.earlier_ports, port);
    PortSample baseline;
    port.last_known =
        with_newer_link_errors(earlier != nullptr ? earlier->last_known : port.sample, port.sample);
    if (earlier != nullptr) {
      has_baseline = true;
      errors.note(port.device, port.id, earlier->sample, port.sample);
      links.note({port.device, port.id}, {{{&earlier->last_known, &port.sample}, {}}},
                 earlier->state == PortState::kActive && port.state == PortState::kActive, time);
      if (time - earlier->sample.time <= kLongestLocalInterval) {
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
