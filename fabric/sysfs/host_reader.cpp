#include "fabric/sysfs/host_reader.h"

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "fabric/sysfs/device_reader.h"
#include "support/error.h"
#include "support/log.h"

namespace ibscope::sysfs {
namespace {

// A host with hundreds of virtual functions should not get hundreds of threads and descriptors at once.
constexpr size_t kDevicesAtOnce = 16;
// If no device finishes for this long, one more is started, so that stuck ones cannot hold every place.
constexpr std::chrono::milliseconds kDeviceWaitSlice{10};

}  // namespace

// How many workers have finished in one call of run().
struct HostReader::Progress {
  std::mutex mutex;
  std::condition_variable changed;
  size_t finished = 0;
};

class HostReader::Worker {
 public:
  Worker(const std::string& class_path, const std::string& name)
      : task_(std::make_shared<Task>(class_path, name)) {}
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() {
    if (busy()) {
      thread_.detach();
    } else {
      discard_result();
    }
  }

  bool busy() const { return thread_.joinable() && !task_->done; }
  bool has_result() const { return thread_.joinable() && task_->done; }
  Guid last_guid() const { return last_guid_; }

  // Call this only while the worker is neither busy nor has a result.
  void start(TimePoint now, const std::shared_ptr<Progress>& progress) {
    task_->done = false;
    thread_ = std::thread([task = task_, now, progress] {
      task->device = task->reader.read(now);
      const std::lock_guard lock(progress->mutex);
      task->done = true;
      ++progress->finished;
      progress->changed.notify_one();
    });
  }

  // Returns nothing if the device had gone.
  std::optional<Device> take_result() {
    thread_.join();
    last_guid_ = task_->device ? task_->device->guid : 0;
    return std::exchange(task_->device, std::nullopt);
  }

  void discard_result() {
    if (has_result()) {
      take_result();
    }
  }

 private:
  // Shared with the thread, which may outlive us.
  struct Task {
    Task(const std::string& class_path, const std::string& name) : reader(class_path, name) {}

    DeviceReader reader;
    std::optional<Device> device;
    std::atomic<bool> done = false;
  };

  std::shared_ptr<Task> task_;
  std::thread thread_;
  Guid last_guid_ = 0;
};

HostReader::HostReader(const std::string& root, Filter wanted, const Clock& clock)
    : class_path_(root + (root.ends_with('/') ? "" : "/") + "class/infiniband"),
      wanted_(std::move(wanted)),
      clock_(clock) {}

HostReader::~HostReader() = default;

HostReading HostReader::read(const Deadline& deadline) {
  const std::vector<std::string> names = list_devices();
  std::erase_if(workers_, [&](const auto& worker) {
    return !worker.second->busy() && !std::binary_search(names.begin(), names.end(), worker.first);
  });
  std::vector<Worker*> idle;
  for (const std::string& name : names) {
    std::unique_ptr<Worker>& worker = workers_[name];
    if (!worker) {
      worker = std::make_unique<Worker>(class_path_, name);
    }
    if (!worker->busy()) {
      // A result that arrived after its deadline is of unknown age.
      worker->discard_result();
      idle.push_back(worker.get());
    }
  }
  run(idle, deadline);

  HostReading reading;
  for (const std::string& name : names) {
    Worker& worker = *workers_.at(name);
    if (!worker.has_result() || std::find(idle.begin(), idle.end(), &worker) == idle.end()) {
      reading.unresponsive.push_back({name, worker.last_guid()});
    } else if (std::optional<Device> device = worker.take_result()) {
      reading.devices.push_back(std::move(*device));
    }
  }
  return reading;
}

std::vector<std::string> HostReader::list_devices() {
  const Directory directory(class_path_);
  if (!directory && directory.error() != ENOENT) {
    throw Error(fmt::format("{}: cannot open: {}", class_path_, errno_text(directory.error())));
  }
  std::vector<std::string> names = directory.names();
  if (names.empty() && !said_there_are_none_) {
    log::info("no RDMA device in {}; any that appears will be read", class_path_);
  }
  said_there_are_none_ = names.empty();
  std::erase_if(names, [this](const std::string& name) { return !wanted_(name); });
  return names;
}

void HostReader::run(const std::vector<Worker*>& workers, const Deadline& deadline) {
  const auto progress = std::make_shared<Progress>();
  size_t places = kDevicesAtOnce;
  size_t started = 0;
  std::unique_lock lock(progress->mutex);
  while (progress->finished < workers.size() && !deadline.passed(clock_)) {
    while (started < std::min(workers.size(), progress->finished + places)) {
      workers[started++]->start(clock_.now(), progress);
    }
    if (progress->changed.wait_for(lock, kDeviceWaitSlice) == std::cv_status::timeout) {
      ++places;
    }
  }
}

}  // namespace ibscope::sysfs
