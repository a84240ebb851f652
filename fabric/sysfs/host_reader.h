#pragma once

#include <functional>
#include <memory>

#include "fabric/sysfs/device.h"
#include "support/clock.h"

namespace ibscope::sysfs {

// A device that was not read before the deadline.
struct UnresponsiveDevice {
  std::string name;
  Guid last_guid = 0;  // 0 if it has never been read.
};

// Both lists are sorted by name.
struct HostReading {
  std::vector<Device> devices;
  std::vector<UnresponsiveDevice> unresponsive;
};

// Reads this host's RDMA devices, each on a thread of its own, because a read can block in firmware and
// nothing can cancel it. A device has one thread at most: while that is stuck, nobody waits for it again.
class HostReader {
 public:
  using Filter = std::function<bool(const std::string& device)>;

  // `root` is where sysfs is mounted. No file of a device that is not `wanted` is opened.
  HostReader(const std::string& root, Filter wanted, const Clock& clock);
  // Detaches any threads that are stuck in a read.
  ~HostReader();

  // Throws Error if the list of devices is there but cannot be read.
  HostReading read(const Deadline& deadline);

 private:
  class Worker;
  struct Progress;

  std::vector<std::string> list_devices();
  void run(const std::vector<Worker*>& workers, const Deadline& deadline);

  const std::string class_path_;
  const Filter wanted_;
  const Clock& clock_;
  std::map<std::string, std::unique_ptr<Worker>> workers_;
  bool said_there_are_none_ = false;
};

}  // namespace ibscope::sysfs
