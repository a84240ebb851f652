#include "fabric/sysfs/device_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <set>
#include <utility>

#include "fabric/sysfs/device_role.h"
#include "support/error.h"
#include "support/text.h"

namespace ibscope::sysfs {
namespace {

std::optional<uint64_t> parse_count(std::string_view text) {
  return parse_unsigned(text);
}

std::optional<std::string> parse_text(std::string_view text) {
  return std::string(text);
}

// "Unknown" is an ordinary answer for a PCIe link, and no failure. It becomes 0.
template <auto Parse>
std::optional<uint64_t> parse_or_zero(std::string_view text) {
  return Parse(text).value_or(0);
}

std::optional<uint64_t> unless_zero(std::optional<uint64_t> number) {
  return number == 0U ? std::nullopt : number;
}

// `lifespan` is a setting among the counters.
std::optional<uint64_t> take_lifespan(Numbers& hw_counters) {
  const std::optional<uint64_t> lifespan = find_number(hw_counters, "lifespan");
  std::erase_if(hw_counters, [](const auto& file) { return file.first == std::string_view("lifespan"); });
  return lifespan;
}

std::optional<Lid> parse_own_lid(std::string_view text) {
  const std::optional<uint64_t> number = parse_decimal_or_hex(text);
  if (!number) {
    return std::nullopt;
  }
  const auto lid = static_cast<Lid>(*number);
  return lid == *number && is_unicast(lid) ? lid : Lid{0};
}

// The protocol is never inferred from the device's name, which udev may have changed.
Protocol protocol_of(const Device& device, const Directory& port, std::string_view link_layer) {
  if (link_layer == "Ethernet") {
    return Protocol::kEthernet;
  }
  // Only Omni-Path has service channels.
  if (device.driver == "hfi1" || port.has("sc2vl") || device.board.find("Omni-Path") != std::string::npos) {
    return Protocol::kOmniPath;
  }
  // `link_layer` was added for RoCE, so kernels without the file have nothing but InfiniBand.
  return link_layer.empty() || link_layer == "InfiniBand" ? Protocol::kInfiniBand : Protocol::kOther;
}

CounterSet unfilled_counters(const Device& device, Protocol protocol) {
  // A guest cannot see that its function is virtual, except by the model.
  const bool mlx4_guest = device.model == "MT4100";
  const bool mlx4 = device.driver == "mlx4_core" || device.model == "MT4099" || device.model == "MT4103";
  const bool traffic_only =
      mlx4_guest ||
      (mlx4 && (device.role == DeviceRole::kVirtualFunction || protocol == Protocol::kEthernet));
  CounterSet unfilled;
  for (const CounterSpec& spec : kCounters) {
    const bool not_on_omni_path = spec.group == CounterGroup::kWait || spec.id == Counter::kSymbolError ||
                                  spec.id == Counter::kVl15Dropped ||
                                  spec.id == Counter::kUnicastXmitPackets ||
                                  spec.id == Counter::kUnicastRcvPackets;
    if ((traffic_only && spec.group != CounterGroup::kTraffic) ||
        (protocol == Protocol::kOmniPath && not_on_omni_path)) {
      unfilled.add(spec.id);
    }
  }
  return unfilled;
}

// Only the planes of one link share a port GUID.
bool are_planes(const std::vector<DevicePort>& ports) {
  std::set<Guid> guids;
  return std::any_of(ports.begin(), ports.end(), [&](const DevicePort& port) {
    return port.protocol == Protocol::kInfiniBand && port.guid != 0 && !guids.insert(port.guid).second;
  });
}

}  // namespace

DeviceReader::DeviceReader(std::string class_path, std::string name, std::function<void()> before_each_file)
    : class_path_(std::move(class_path)),
      name_(std::move(name)),
      before_each_file_(std::move(before_each_file)) {}

// A file that is not there is no failure: drivers differ in what they have.
template <typename Parser>
auto DeviceReader::read_value(const Directory& directory, const std::string& name, Parser parse) {
  const auto path = [&] { return directory.path() + '/' + name; };
  decltype(parse(std::string_view())) value;
  const auto failing = failing_.empty() ? failing_.end() : failing_.find(path());
  if (failing != failing_.end() && !failing->second.is_due(now_)) {
    return value;
  }
  before_each_file_();
  const Directory::Contents contents = directory.read(name);
  if (contents.error == 0) {
    value = parse(contents.text);
  }
  if (!value && contents.error != ENOENT) {
    note_failure(path(), contents);
  } else if (failing != failing_.end()) {
    failing_.erase(failing);
  }
  return value;
}

// Only a known value is kept: a new device gets its files one by one, and some are blank at first.
template <typename Parser>
auto DeviceReader::read_once(const Directory& directory, const std::string& name, Parser parse) {
  std::string path = directory.path() + '/' + name;
  if (const auto kept = fixed_.find(path); kept != fixed_.end()) {
    return parse(kept->second);
  }
  return read_value(directory, name, [&](std::string_view text) {
    auto value = parse(text);
    if (value && *value != std::remove_cvref_t<decltype(*value)>()) {
      fixed_.emplace(std::move(path), text);
    }
    return value;
  });
}

void DeviceReader::note_failure(const std::string& path, const Directory::Contents& contents) {
  constexpr size_t kQuotedBytes = 40;
  Backoff& backoff = failing_[path];
  if (backoff.failures() == 0) {
    new_failures_.push_back(contents.error != 0
                                ? fmt::format("{}: {}", path, errno_text(contents.error))
                                : fmt::format("{} holds '{}'", path, contents.text.substr(0, kQuotedBytes)));
  }
  backoff.fail(now_, kLocalReadBackoff);
  ++read_errors_;
}

std::string DeviceReader::read_text(const Directory& directory, const std::string& name) {
  return read_value(directory, name, parse_text).value_or("");
}

std::string DeviceReader::read_text_once(const Directory& directory, const std::string& name) {
  return read_once(directory, name, parse_text).value_or("");
}

const std::vector<std::string>& DeviceReader::read_names(const Directory& directory) {
  const std::vector<std::string>& names = directory.names();
  if (!directory && directory.error() != ENOENT) {
    note_failure(directory.path(), {.error = directory.error()});
  }
  return names;
}

Numbers DeviceReader::read_numbers(const Directory& directory) {
  const std::vector<std::string>& names = read_names(directory);
  Numbers numbers;
  numbers.reserve(names.size());
  for (const std::string& name : names) {
    if (const std::optional<uint64_t> number = read_value(directory, name, parse_count)) {
      numbers.emplace_back(name, *number);
    }
  }
  return numbers;
}

std::optional<Device> DeviceReader::read(TimePoint now, const SkippedOfDevice& skipped) {
  now_ = now;
  const Directory directory(class_path_ + '/' + name_, &kept_);
  if (directory.error() == ENOENT || directory.error() == ENOTDIR) {
    return std::nullopt;
  }
  Device device{.name = name_};
  note_instance(directory, device);
  read_identity(directory, device);
  read_bus(directory, device);

  const Directory ports = directory.child("ports");
  for (const std::string& name : read_names(ports)) {
    const auto number = static_cast<uint32_t>(parse_unsigned(name).value_or(0));
    if (name == std::to_string(number)) {
      device.ports.push_back(read_port(ports.child(name), number, device));
    }
  }
  if (are_planes(device.ports)) {
    device.role = DeviceRole::kSmiSubDevice;
    device.planes = std::exchange(device.ports, {});
    device.pcie = device.pcie_maximum = {};
  } else {
    device.hw_counters = read_numbers(directory.child("hw_counters"));
    take_lifespan(device.hw_counters);
  }
  for (DevicePort& port : device.ports) {
    if (const auto of_port = skipped.find(port.number); of_port != skipped.end()) {
      port.skipped = of_port->second;
    }
    read_counters(ports.child(std::to_string(port.number)), port);
  }
  device.read_errors = read_errors_;
  device.new_failures = std::exchange(new_failures_, {});
  return device;
}

// Firmware can also be patched while it runs, which leaves the directory as it is.
void DeviceReader::note_instance(const Directory& directory, Device& device) {
  // A device that leaves and returns gets another reader, and must still get another number.
  static std::atomic<uint64_t> instances = 0;
  device.guid = read_value(directory, "node_guid", parse_guid).value_or(0);
  device.firmware = read_text(directory, "fw_ver");
  const std::tuple marks{kept_.stamp, device.guid, device.firmware};
  if (marks != instance_marks_) {
    instance_marks_ = marks;
    instance_ = ++instances;
    fixed_.clear();
  }
  device.instance = instance_;
}

void DeviceReader::read_identity(const Directory& directory, Device& device) {
  device.system_image_guid = read_once(directory, "sys_image_guid", parse_guid).value_or(0);
  device.description = clean_description(read_text(directory, "node_desc"));
  const std::string node_type = read_text_once(directory, "node_type");  // "1: CA"
  device.node_type = trim(std::string_view(node_type).substr(node_type.find(':') + 1));
  device.board = read_text_once(directory, "board_id");
  device.model = read_text_once(directory, "hca_type");
  device.revision = read_text_once(directory, "hw_rev");
}

// "Unknown" and -1 are ordinary answers here, not failures.
void DeviceReader::read_bus(const Directory& directory, Device& device) {
  const Directory bus = directory.child("device");
  // A copied tree has lost its links, but `uevent` says the same.
  const std::string uevent = read_text_once(bus, "uevent");
  device.driver = bus.link_name("driver");
  if (device.driver.empty()) {
    device.driver = uevent_value(uevent, "DRIVER");
  }
  device.pci_address = directory.link_name("device");
  if (!is_pci_address(device.pci_address)) {
    device.pci_address = uevent_value(uevent, "PCI_SLOT_NAME");
  }
  device.pcie = {parse_pcie_speed(read_text(bus, "current_link_speed")),
                 parse_pcie_width(read_text(bus, "current_link_width"))};
  device.pcie_maximum = {unless_zero(read_once(bus, "max_link_speed", parse_or_zero<parse_pcie_speed>)),
                         unless_zero(read_once(bus, "max_link_width", parse_or_zero<parse_pcie_width>))};
  device.numa_node = parse_unsigned(read_text_once(bus, "numa_node"));
  if (has_physical_function(bus)) {
    device.role = DeviceRole::kVirtualFunction;
  } else if (is_known_bridge(bus, device)) {
    device.role = DeviceRole::kNvSwitchBridge;
  }
}

bool DeviceReader::is_known_bridge(const Directory& bus, const Device& device) {
  // An unread model is no answer to remember.
  if (device.model.empty()) {
    return false;
  }
  if (!bridges_.contains(device.guid)) {
    bridges_.emplace(device.guid, is_nvswitch_bridge(bus, device.model));
  }
  return bridges_.at(device.guid);
}

DevicePort DeviceReader::read_port(const Directory& directory, uint32_t number, const Device& device) {
  DevicePort port{.number = number, .state = read_value(directory, "state", parse_state)};
  read_afresh_if_state_changed(directory, port);
  port.link_layer = read_text_once(directory, "link_layer");
  port.protocol = protocol_of(device, directory, port.link_layer);
  port.unfilled = unfilled_counters(device, port.protocol);
  port.physical_state = read_value(directory, "phys_state", parse_state);
  port.rate = read_value(directory, "rate", parse_rate);
  if (port.protocol == Protocol::kInfiniBand || port.protocol == Protocol::kOmniPath) {
    port.guid = read_once(directory, "gids/0", parse_guid_of_gid).value_or(0);
    port.lid = read_value(directory, "lid", parse_own_lid).value_or(0);
    port.sm_lid = read_value(directory, "sm_lid", parse_own_lid).value_or(0);
  }
  return port;
}

void DeviceReader::read_counters(const Directory& directory, DevicePort& port) {
  const Directory counters = directory.child("counters");
  port.lacks_counters_directory = counters.error() == ENOENT;
  for (const std::string& name : read_names(counters)) {
    const CounterSpec* spec = counter_with_file(name);
    const bool skipped = spec != nullptr && port.skipped.has(spec->id);
    const std::optional<uint64_t> count = skipped ? std::nullopt : read_value(counters, name, parse_count);
    if (count && spec != nullptr) {
      port.counters.set(spec->id, *count);
    } else if (count) {
      port.other_counters.emplace_back(name, *count);
    }
  }
  port.counters_ext = read_numbers(directory.child("counters_ext"));
  port.hw_counters = read_numbers(directory.child("hw_counters"));
  port.lifespan_milliseconds = take_lifespan(port.hw_counters);
}

// Files such as `rate` fail only while the link is down, and should be back as soon as it is. A virtual
// function may come back with another port GUID.
void DeviceReader::read_afresh_if_state_changed(const Directory& directory, const DevicePort& port) {
  if (port.state && std::exchange(port_states_[port.number], *port.state) != *port.state) {
    const std::string prefix = directory.path() + '/';
    const auto is_of_port = [&](const auto& file) { return file.first.starts_with(prefix); };
    std::erase_if(failing_, is_of_port);
    std::erase_if(fixed_, is_of_port);
  }
}

}  // namespace ibscope::sysfs
