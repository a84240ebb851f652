#include "fabric/mad/local_port.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/error.h"

namespace ibscope {
namespace {

constexpr std::string_view kLocalOnlyAdvice = "or pass --local-only to export this host's ports alone";

std::string list_names(const std::vector<LocalPort>& ports) {
  std::string names;
  for (const LocalPort& port : ports) {
    names += (names.empty() ? "" : ", ") + port.name();
  }
  return names;
}

LocalPortPair pair_devices(const std::vector<LocalPort>& ports, const LocalPort& chosen) {
  LocalPortPair own_ports{chosen, chosen};
  for (const LocalPort& other : ports) {
    if (other.port_guid != chosen.port_guid || other.device == chosen.device) {
      continue;
    }
    if (chosen.has_smi && !other.has_smi) {
      own_ports.gsi = other;
    } else if (other.has_smi && !own_ports.smi.has_smi && other.state == PortState::kActive) {
      own_ports.smi = other;
    }
  }
  return own_ports;
}

}  // namespace

std::string LocalPort::name() const {
  return fmt::format("{} port {}", device, number);
}

LocalPortPair choose_local_ports(const std::vector<LocalPort>& ports, const PortChoice& choice) {
  if (ports.empty()) {
    throw Unavailable(fmt::format(
        "no InfiniBand port to reach a fabric through: this host shows no RDMA device; load the adapter's "
        "driver and ib_umad, {}",
        kLocalOnlyAdvice));
  }
  std::vector<LocalPort> candidates = ports;
  std::erase_if(candidates, [&](const LocalPort& port) {
    return (!choice.device.empty() && port.device != choice.device) ||
           (choice.number && port.number != *choice.number);
  });
  if (candidates.empty()) {
    throw Unavailable(
        fmt::format("no port fits --fabric.ca and --fabric.port; this host has {}", list_names(ports)));
  }
  const std::string all_names = list_names(candidates);
  std::erase_if(candidates, [](const LocalPort& port) { return !port.infiniband; });
  if (candidates.empty()) {
    throw Unavailable(fmt::format(
        "no InfiniBand port to reach a fabric through, only Ethernet ({}); put a port in InfiniBand mode, {}",
        all_names, kLocalOnlyAdvice));
  }
  const auto active = std::find_if(candidates.begin(), candidates.end(),
                                   [](const LocalPort& port) { return port.state == PortState::kActive; });
  if (active == candidates.end()) {
    throw Unavailable(fmt::format(
        "this host's way into the fabric is not Active ({}); check the cable, and that a subnet manager runs",
        list_names(candidates)));
  }
  return pair_devices(ports, *active);
}

}  // namespace ibscope
