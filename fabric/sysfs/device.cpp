#include "fabric/sysfs/device.h"

#include <algorithm>

#include "fabric/model/topology.h"

namespace ibscope::sysfs {
namespace {

bool has_running_rate(const DevicePort& port) {
  return port.state != static_cast<uint8_t>(PortState::kDown) && port.rate && port.rate->gigabits > 0;
}

}  // namespace

std::optional<uint64_t> find_number(const Numbers& numbers, std::string_view name) {
  const auto found = std::partition_point(numbers.begin(), numbers.end(),
                                          [&](const auto& file) { return file.first < name; });
  return found == numbers.end() || found->first != name ? std::nullopt : std::optional(found->second);
}

const CounterSpec* counter_with_file(std::string_view name) {
  const auto* const found = std::find_if(kCounters.begin(), kCounters.end(),
                                         [&](const CounterSpec& spec) { return spec.sysfs_file == name; });
  return found == kCounters.end() ? nullptr : found;
}

bool shows_wide_traffic(const DevicePort& port) {
  return std::any_of(kCounters.begin(), kCounters.end(), [&](const CounterSpec& spec) {
    const std::optional<uint64_t> value = port.counters.get(spec.id);
    return (spec.group == CounterGroup::kTraffic && value > spec.narrow.maximum()) ||
           (spec.group == CounterGroup::kUnicastMulticast && value && port.counters_ext.empty());
  });
}

bool DevicePort::active() const {
  return state == static_cast<uint8_t>(PortState::kActive);
}

std::optional<LinkRate> DevicePort::link_rate() const {
  return protocol == Protocol::kInfiniBand && has_running_rate(*this) ? rate->link : std::nullopt;
}

std::optional<double> DevicePort::bytes_per_second() const {
  if (const std::optional<LinkRate> link = link_rate()) {
    return link->bytes_per_second();
  }
  // The kernel writes SDR for any speed that it has no name for, such as gigabit Ethernet.
  if (!has_running_rate(*this) || (rate->link && rate->link->speed == Speed::kSdr)) {
    return std::nullopt;
  }
  // 40 Gb Ethernet is shown as 4X QDR, but carries all 40. So does InfiniBand from EDR on.
  return rate->gigabits * 1e9 / 8;
}

bool has_device(const std::vector<UnreadDevice>& devices, std::string_view name) {
  return std::any_of(devices.begin(), devices.end(),
                     [&](const UnreadDevice& device) { return device.name == name; });
}

}  // namespace ibscope::sysfs
