#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>

#include "fabric/sysfs/device.h"

namespace ibscope::sysfs {

struct DeviceTask;

// What the threads that read devices share with the caller. `mutex` guards the rest.
struct WorkerSignal {
  std::mutex mutex;
  std::condition_variable finished;
  // If set, a thread calls this when it has finished a device. The first reading that is started meanwhile
  // goes to that thread, since starting a thread can cost more than the reading.
  std::function<void()> on_result;
  std::shared_ptr<DeviceTask>* next_of_free_thread = nullptr;
};

// Reads one device on another thread, because a read can block in firmware and nothing can cancel it. No
// thread is kept between rounds of readings.
class DeviceWorker {
 public:
  struct Result {
    std::optional<Device> device;  // Empty if it had gone, or after a failure.
    std::string own_failure;
  };

  DeviceWorker(const std::string& class_path, std::string device_name, std::shared_ptr<WorkerSignal> signal);
  DeviceWorker(const DeviceWorker&) = delete;
  DeviceWorker& operator=(const DeviceWorker&) = delete;
  // Abandons a thread that is still reading.
  ~DeviceWorker();

  // Call this only while the worker is not busy, with the signal's mutex held. Throws NoThread if there is no
  // thread to be had.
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
  const std::shared_ptr<DeviceTask> task_;
  bool owes_result_ = false;
  TimePoint started_;
};

}  // namespace ibscope::sysfs
