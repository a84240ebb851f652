#pragma once

#include <functional>
#include <memory>

#include "fabric/sysfs/device.h"
#include "fabric/sysfs/device_worker.h"
#include "support/clock.h"

namespace ibscope::sysfs {

// Both lists are sorted by name.
struct HostReading {
  std::vector<Device> devices;
  std::vector<UnreadDevice> unread;
  std::string own_failure;  // Set if this process lacked a thread, a descriptor or memory for some device.
};

// Reads this host's RDMA devices, physical functions first, and virtual ones in turn as far as the time goes.
class HostReader {
 public:
  using Filter = std::function<bool(const std::string& device)>;

  // `root` is where sysfs is mounted. No file of a device that is not `wanted` is opened.
  HostReader(const std::string& root, Filter wanted, const Clock& clock);

  // If the physical functions leave too little time for even one virtual function, that one may take
  // `overtime` more. Throws Error if the list of devices is there but cannot be read, or if an own failure
  // leaves no device at all.
  HostReading read(const Deadline& deadline, Duration overtime = {}, const SkippedFiles& skipped = {});
  // Reads the files that `reading` skipped, for these of its ports. A port that takes too long stays as it
  // is.
  void read_skipped(const std::vector<PortName>& ports, const Deadline& deadline, HostReading& reading);

 private:
  class Round;

  std::vector<DeviceWorker*> list_devices();

  const std::string class_path_;
  const Filter wanted_;
  const Clock& clock_;
  std::map<std::string, DeviceWorker> workers_;
  const std::shared_ptr<WorkerSignal> signal_ = std::make_shared<WorkerSignal>();
  uint64_t turns_ = 0;
  bool said_there_are_none_ = false;
};

}  // namespace ibscope::sysfs
