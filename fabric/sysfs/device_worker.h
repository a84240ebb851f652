#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>

#include "fabric/sysfs/device.h"

namespace ibscope::sysfs {

// Wakes the caller when a worker has finished.
struct WorkerSignal {
  std::mutex mutex;
  std::condition_variable finished;
};

// Reads one device on a thread that lasts for one reading, because a read can block in firmware and nothing
// can cancel it.
class DeviceWorker {
 public:
  struct Result {
    std::optional<Device> device;  // Empty if it had gone, or after a failure.
    std::string own_failure;
  };

  DeviceWorker(const std::string& class_path, std::string device_name, std::shared_ptr<WorkerSignal> signal);
  DeviceWorker(const DeviceWorker&) = delete;
  DeviceWorker& operator=(const DeviceWorker&) = delete;
  // Detaches a thread that is still reading.
  ~DeviceWorker();

  // Call this only while the worker is not busy. Throws NoThread if there is no thread to be had.
  void start(TimePoint now, SkippedOfDevice skipped);
  // Makes the thread end after the file that it is reading.
  void abandon();
  // Returns a finished reading, once.
  std::optional<Result> take_result();

  bool busy() const;
  // Whether it is busy, and one file has taken far longer than a firmware command does.
  bool stuck() const;
  TimePoint started() const { return started_; }

  const std::string name;
  // HostReader keeps these.
  std::optional<std::string> physical_function;  // Its PCI address, if this is a virtual function.
  uint64_t last_turn = 0;
  Guid last_guid = 0;

 private:
  struct Task;

  const std::shared_ptr<Task> task_;
  std::jthread thread_;
  TimePoint started_;
};

}  // namespace ibscope::sysfs
