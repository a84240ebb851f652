#include "lab/kernel/host_port.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <utility>

#include "support/error.h"

namespace ibscope::fake {
namespace {

struct CounterFile {
  std::string_view name;
  Counter counter;
  bool wide;
};

// The kernel shows errors and waits from the narrow attribute, whatever else the device has.
constexpr std::array<CounterFile, 21> kCounterFiles{{
    {"port_xmit_data", Counter::kXmitData, true},
    {"port_rcv_data", Counter::kRcvData, true},
    {"port_xmit_packets", Counter::kXmitPackets, true},
    {"port_rcv_packets", Counter::kRcvPackets, true},
    {"unicast_xmit_packets", Counter::kUnicastXmitPackets, true},
    {"unicast_rcv_packets", Counter::kUnicastRcvPackets, true},
    {"multicast_xmit_packets", Counter::kMulticastXmitPackets, true},
    {"multicast_rcv_packets", Counter::kMulticastRcvPackets, true},
    {"port_xmit_wait", Counter::kXmitWait, false},
    {"symbol_error", Counter::kSymbolError, false},
    {"link_error_recovery", Counter::kLinkErrorRecovery, false},
    {"link_downed", Counter::kLinkDowned, false},
    {"port_rcv_errors", Counter::kRcvErrors, false},
    {"port_rcv_remote_physical_errors", Counter::kRcvRemotePhysicalErrors, false},
    {"port_rcv_switch_relay_errors", Counter::kRcvSwitchRelayErrors, false},
    {"port_xmit_discards", Counter::kXmitDiscards, false},
    {"port_xmit_constraint_errors", Counter::kXmitConstraintErrors, false},
    {"port_rcv_constraint_errors", Counter::kRcvConstraintErrors, false},
    {"local_link_integrity_errors", Counter::kLocalLinkIntegrityErrors, false},
    {"excessive_buffer_overrun_errors", Counter::kExcessiveBufferOverrunErrors, false},
    {"VL15_dropped", Counter::kVl15Dropped, false},
}};

constexpr size_t kPKeyFiles = 8;

std::string in_groups(uint64_t value) {
  return fmt::format("{:04x}:{:04x}:{:04x}:{:04x}", value >> 48, value >> 32 & 0xFFFF, value >> 16 & 0xFFFF,
                     value & 0xFFFF);
}

std::string rate_text(LinkRate rate) {
  // By Speed.
  constexpr std::array kLaneGigabits{2.5, 5.0, 10.0, 10.0, 14.0, 25.0, 50.0, 100.0, 200.0};
  return fmt::format("{:g} Gb/sec ({}X {})", rate.lanes * kLaneGigabits.at(static_cast<size_t>(rate.speed)),
                     rate.lanes, to_string(rate.speed));
}

std::string state_text(PortState state) {
  constexpr std::array kNames{"NOP", "DOWN", "INIT", "ARMED", "ACTIVE"};
  return fmt::format("{}: {}", static_cast<int>(state), kNames.at(static_cast<size_t>(state)));
}

}  // namespace

void HostPort::write_sysfs() {
  const std::vector<const Port*> ports = physical_ports();
  write_link(ports);
  write_counters(ports);
}

std::vector<const Port*> HostPort::physical_ports() {
  const Node& node = subnets_.fabric_of(settings.id.guid).node(settings.id.guid);
  std::vector<const Port*> ports;
  for (size_t number = 1; number < node.ports.size(); ++number) {
    if (number == settings.id.number || (node.multi_plane && settings.has_gsi)) {
      ports.push_back(&subnets_.port({node.guid, static_cast<uint8_t>(number)}));
    }
  }
  return ports;
}

void HostPort::write_link(const std::vector<const Port*>& ports) {
  const Subnet& subnet = subnets_.fabric_of(settings.id.guid).subnet;
  const Port& first = *ports.at(0);
  LinkRate rate{first.rate.speed, 0};
  for (const Port* port : ports) {
    rate.lanes = static_cast<uint8_t>(rate.lanes + (port->peer ? port->rate.lanes : 0));
  }
  const bool up = std::all_of(ports.begin(), ports.end(), [](const Port* port) { return port->peer; });
  write("state", state_text(up ? first.state_when_linked : PortState::kDown));
  write("phys_state", up ? "5: LinkUp" : "2: Polling");
  write("rate", rate_text(up ? rate : LinkRate{Speed::kSdr, 4}));
  write("link_layer", "InfiniBand");
  write("lid", fmt::format("{:#x}", first.lid));
  write("lid_mask_count", "0");
  write("sm_lid", fmt::format("{:#x}", subnet.sm_lid));
  write("sm_sl", "0");
  write("cap_mask", fmt::format("{:#010x}", settings.capability_mask | (first.runs_subnet_manager ? 2 : 0)));
  write("gids/0", in_groups(subnet.prefix) + ':' + in_groups(settings.port_guid));
  const std::vector<uint16_t> partitions = first.partitions();
  for (size_t index = 0; index < kPKeyFiles; ++index) {
    write(fmt::format("pkeys/{}", index),
          fmt::format("{:#06x}", index < partitions.size() ? partitions[index] : 0));
  }
}

void HostPort::write_counters(const std::vector<const Port*>& ports) {
  Port sum;
  for (const CounterFile& file : kCounterFiles) {
    const auto slot = static_cast<size_t>(file.counter);
    for (const Port* port : ports) {
      sum.count(file.counter, (file.wide ? port->wide : port->narrow).at(slot));
    }
    write(fmt::format("counters/{}", file.name),
          std::to_string((file.wide ? sum.wide : sum.narrow).at(slot)));
  }
}

// By renaming, since a reader of sysfs never sees half a value.
void HostPort::write(const std::string& name, const std::string& text) {
  if (std::exchange(written_[name], text) == text) {
    return;
  }
  const std::filesystem::path path = settings.folder / name;
  std::filesystem::create_directories(path.parent_path());
  if (!(std::ofstream("next-value") << text << std::endl)) {
    throw Error("cannot write " + path.string());
  }
  std::filesystem::rename("next-value", path);
}

}  // namespace ibscope::fake
