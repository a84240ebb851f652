#pragma once

#include <functional>
#include <tuple>

#include "fabric/sysfs/device.h"
#include "fabric/sysfs/directory.h"
#include "support/backoff.h"

namespace ibscope::sysfs {

// Reads one device, time after time. Each file fails by itself, and one that keeps failing is left alone for
// a while, since every try may write to the kernel's log. It uses nothing outside itself, not even our log,
// so a read that is stuck in the driver may outlive the rest of the program.
//
// What cannot change is read once for each instance of the device. The kernel makes the directory anew
// whenever a driver registers the device, as it does after a reset of the firmware.
class DeviceReader {
 public:
  // `before_each_file` may throw to end a reading.
  DeviceReader(std::string class_path, std::string name, std::function<void()> before_each_file);

  // Returns nothing if the device has gone. Throws Error if descriptors or memory run out.
  std::optional<Device> read(TimePoint now, const SkippedOfDevice& skipped);

 private:
  void note_instance(const Directory& directory, Device& device);
  void read_identity(const Directory& directory, Device& device);
  void read_bus(const Directory& directory, Device& device);
  bool is_known_bridge(const Directory& bus, const Device& device);
  DevicePort read_port(const Directory& directory, uint32_t number, const Device& device);
  void read_counters(const Directory& directory, DevicePort& port);
  void read_afresh_if_state_changed(const Directory& directory, const DevicePort& port);

  template <typename Parser>
  auto read_value(const Directory& directory, const std::string& name, Parser parse);
  template <typename Parser>
  auto read_once(const Directory& directory, const std::string& name, Parser parse);
  std::string read_text_once(const Directory& directory, const std::string& name);
  std::string read_text(const Directory& directory, const std::string& name);
  Numbers read_numbers(const Directory& directory);
  const std::vector<std::string>& read_names(const Directory& directory);
  void note_failure(const std::string& path, const Directory::Contents& contents);

  const std::string class_path_;
  const std::string name_;
  const std::function<void()> before_each_file_;
  TimePoint now_;
  std::tuple<DirectoryStamp, Guid, std::string> instance_marks_;  // With the firmware's version.
  KeptFiles kept_;
  uint64_t instance_ = 0;
  std::map<std::string, std::string> fixed_;  // The text of the files that are read once, by path.
  std::map<std::string, Backoff> failing_;    // By path.
  std::map<uint32_t, uint8_t> port_states_;
  std::map<Guid, bool> bridges_;  // Whether the card that had this name under each GUID is one.
  uint64_t read_errors_ = 0;
  std::vector<std::string> new_failures_;
};

}  // namespace ibscope::sysfs
