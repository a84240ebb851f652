#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "fabric/model/counter.h"
#include "fabric/sysfs/values.h"
#include "support/backoff.h"

// One reading of a device under /sys/class/infiniband. What could not be read is empty, and so is a GUID or
// LID of 0.
namespace ibscope::sysfs {

// The back-off for a file or a port of this host that cannot be read. Each try can cost a firmware command
// that times out.
constexpr Backoff::Policy kLocalReadBackoff{
    .first = std::chrono::seconds(30), .longest = std::chrono::minutes(16), .failures_forgiven = 2};

// The files of one directory that held a number, sorted by name, unscaled.
using Numbers = std::vector<std::pair<std::string, uint64_t>>;

std::optional<uint64_t> find_number(const Numbers& numbers, std::string_view name);

// Returns the counter that has this file in counters/, or null.
const CounterSpec* counter_with_file(std::string_view name);

// Whether it counts data or packets, and not errors or waits.
constexpr bool counts_traffic(const CounterSpec& spec) {
  return spec.group == CounterGroup::kTraffic || spec.group == CounterGroup::kUnicastMulticast;
}

using PortName = std::pair<std::string, uint32_t>;  // Device and number.
// The files in counters/ that a reading is to pass over: by port number, and those by device.
using SkippedOfDevice = std::map<uint32_t, CounterSet>;
using SkippedFiles = std::map<std::string, SkippedOfDevice>;

// What a port really speaks. Omni-Path's `link_layer` says InfiniBand.
enum class Protocol : uint8_t { kInfiniBand, kOmniPath, kEthernet, kOther };

// What a device is for.
enum class DeviceRole : uint8_t {
  kAdapter,          // Also a function that was passed to a guest, which cannot tell.
  kVirtualFunction,  // Of SR-IOV. It shares its adapter's link, and comes and goes with its user.
  kNvSwitchBridge,   // It manages the NVSwitches of an HGX board, on a subnet of its own.
  kSmiSubDevice,     // It sends a multi-plane adapter's SMPs. Its ports are the planes of that adapter's one
                     // link.
};

struct DevicePort {
  uint32_t number = 0;
  std::string link_layer = {};
  Protocol protocol = Protocol::kInfiniBand;
  std::optional<uint8_t> state = {};
  std::optional<uint8_t> physical_state = {};
  std::optional<Rate> rate = {};
  Guid guid = 0;
  Lid lid = 0;
  Lid sm_lid = 0;

  bool lacks_counters_directory = false;
  CounterValues counters = {};
  Numbers other_counters = {};  // Files in counters/ that the table of counters lacks.
  CounterSet skipped = {};      // Files in counters/ that were not read, because a MAD was to give them.
  Numbers counters_ext = {};
  Numbers hw_counters = {};
  std::optional<uint64_t> lifespan_milliseconds = {};  // How long the kernel caches hw_counters.
  // Files in counters/ that this driver is known to leave at 0.
  CounterSet unfilled = {};

  bool active() const;
  // Returns nothing while the link is down, when `rate` is stale, and for other protocols, which only borrow
  // InfiniBand's names for their rates.
  std::optional<LinkRate> link_rate() const;
  // The data rate after line coding.
  std::optional<double> bytes_per_second() const;
};

// Whether the data and packet files are evidently 64 bits wide. They have the same names at 32 bits.
bool shows_wide_traffic(const DevicePort& port);

struct PcieLink {
  std::optional<uint64_t> transfers_per_second = {};
  std::optional<uint64_t> lanes = {};
};

struct Device {
  std::string name = {};  // Any bytes.
  // It changes when the driver is reloaded or the firmware changes, and when another device takes the name.
  uint64_t instance = 0;
  Guid guid = 0;
  Guid system_image_guid = 0;
  std::string description = {};
  std::string node_type = {};
  std::string firmware = {};
  std::string board = {};
  std::string model = {};
  std::string revision = {};
  std::string driver = {};

  std::string pci_address = {};
  PcieLink pcie = {};
  PcieLink pcie_maximum = {};
  std::optional<uint64_t> numa_node = {};
  DeviceRole role = DeviceRole::kAdapter;

  Numbers hw_counters = {};
  std::vector<DevicePort> ports = {};
  // An SMI sub-device has these in place of ports, without counters: its adapter's port counts for all of
  // them.
  std::vector<DevicePort> planes = {};

  uint64_t read_errors = 0;  // Since the device appeared.
  // A line for each file that failed in this reading and not in the one before.
  std::vector<std::string> new_failures = {};
};

// A device that is there, and of which a reading has nothing.
struct UnreadDevice {
  std::string name;
  Guid last_guid = 0;  // 0 if it has never been read.
  bool virtual_function = false;
  bool deferred = false;  // Its turn did not come. Otherwise it had its turn, and did not answer in time.
};

bool has_device(const std::vector<UnreadDevice>& devices, std::string_view name);

}  // namespace ibscope::sysfs
