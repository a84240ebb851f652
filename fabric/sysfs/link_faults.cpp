#include "fabric/sysfs/link_faults.h"

#include <algorithm>

namespace ibscope::sysfs {
namespace {

using HostPort = LocalSweep::Port;

// A virtual function's state counts only where its adapter is out of sight, as in a container.
std::vector<const HostPort*> ports_that_count(const LocalSweep& sweep, Protocol protocol) {
  std::vector<const HostPort*> ports;
  for (const DeviceRole role : {DeviceRole::kAdapter, DeviceRole::kVirtualFunction}) {
    for (const HostPort& port : sweep.ports) {
      if (port.protocol == protocol && port.role == role) {
        ports.push_back(&port);
      }
    }
    if (!ports.empty()) {
      break;
    }
  }
  return ports;
}

bool none_can_be_active(const std::vector<const HostPort*>& ports, const LocalSweep& sweep) {
  const auto may_be_active = [](const HostPort* port) {
    return !port->state || port->state == PortState::kActive;
  };
  const auto may_count = [&](const UnreadDevice& device) {
    return !device.virtual_function || ports.front()->role == DeviceRole::kVirtualFunction;
  };
  return !ports.empty() && std::none_of(ports.begin(), ports.end(), may_be_active) &&
         std::none_of(sweep.unread.begin(), sweep.unread.end(), may_count);
}

std::optional<LinkRate> rate_to_judge(const HostPort& port) {
  return port.state == PortState::kActive && port.protocol == Protocol::kInfiniBand &&
                 port.role == DeviceRole::kAdapter
             ? port.rate
             : std::nullopt;
}

// Siblings are the ports of adapters that are built alike. Even those may serve storage at a lower rate, so a
// port is at fault only if nobody would choose its rate, or if it alone has fewer lanes than the rest of its
// subnet. The subnet manager's LID is all that sysfs tells of a subnet.
std::optional<SlowPort> compare_with_siblings(const HostPort& port, LinkRate rate, const LocalSweep& sweep) {
  std::optional<LinkRate> best;
  size_t faster = 0;
  size_t wider = 0;
  size_t in_subnet = 0;
  for (const HostPort& other : sweep.ports) {
    const std::optional<LinkRate> its_rate = rate_to_judge(other);
    if (!its_rate || &other == &port || port.product.empty() || other.product != port.product) {
      continue;
    }
    const bool is_faster = its_rate->bytes_per_second() > rate.bytes_per_second();
    if (its_rate->bytes_per_second() > best.value_or(rate).bytes_per_second()) {
      best = its_rate;
    }
    if (other.sm_lid == port.sm_lid) {
      ++in_subnet;
      faster += is_faster ? 1 : 0;
      wider += is_faster && its_rate->lanes > rate.lanes ? 1 : 0;
    }
  }
  if (!best) {
    return std::nullopt;
  }
  const bool never_chosen = (rate.lanes == 1 && (best->lanes > 1 || rate.speed == Speed::kSdr)) ||
                            rate.bytes_per_second() * 4 < best->bytes_per_second();
  if (never_chosen || (wider >= 2 && wider == in_subnet)) {
    return SlowPort{&port, rate, *best, SlowPort::Reason::kSlowerThanSiblings};
  }
  if (faster * 2 > in_subnet + 1) {
    return SlowPort{&port, rate, *best, SlowPort::Reason::kPerhapsMeant};
  }
  return std::nullopt;
}

}  // namespace

std::vector<Protocol> protocols_without_active_port(const LocalSweep& sweep) {
  std::vector<Protocol> protocols;
  bool has_fabric_port = false;
  for (const Protocol protocol : {Protocol::kInfiniBand, Protocol::kOmniPath}) {
    const std::vector<const HostPort*> ports = ports_that_count(sweep, protocol);
    has_fabric_port = has_fabric_port || !ports.empty();
    if (none_can_be_active(ports, sweep)) {
      protocols.push_back(protocol);
    }
  }
  std::vector<const HostPort*> others = ports_that_count(sweep, Protocol::kEthernet);
  const Protocol other_protocol = others.empty() ? Protocol::kOther : Protocol::kEthernet;
  for (const HostPort* port : ports_that_count(sweep, Protocol::kOther)) {
    others.push_back(port);
  }
  if (!has_fabric_port && none_can_be_active(others, sweep)) {
    protocols.push_back(other_protocol);
  }
  return protocols;
}

std::vector<SlowPort> slow_ports(const LocalSweep& sweep) {
  std::vector<SlowPort> slow;
  for (const HostPort& port : sweep.ports) {
    const std::optional<LinkRate> rate = rate_to_judge(port);
    if (!rate) {
      continue;
    }
    if (port.faster_before) {
      slow.push_back({&port, *rate, *port.faster_before, SlowPort::Reason::kSlowerThanBefore});
    } else if (const std::optional<SlowPort> compared = compare_with_siblings(port, *rate, sweep)) {
      slow.push_back(*compared);
    } else if (*rate == LinkRate{Speed::kSdr, 1}) {
      slow.push_back({&port, *rate, *rate, SlowPort::Reason::kLowestRate});
    }
  }
  return slow;
}

}  // namespace ibscope::sysfs
