#include "fabric/sysfs/device_worker.h"

#include <atomic>
#include <utility>

#include "fabric/sysfs/device_reader.h"
#include "support/error.h"
#include "support/thread.h"

namespace ibscope::sysfs {
namespace {

// In real time, as the threads are real.
constexpr std::chrono::milliseconds kStuckInOneFile{200};

}  // namespace

// Shared with the thread, which may outlive the worker.
struct DeviceWorker::Task {
  Task(const std::string& class_path, const std::string& name, std::shared_ptr<WorkerSignal> worker_signal)
      : reader(class_path, name, [this] { begin_file(); }), signal(std::move(worker_signal)) {}

  void begin_file() {
    if (abandoned) {
      throw Error("abandoned");
    }
    file_begun = std::chrono::steady_clock::now();
  }

  void run(TimePoint now) {
    try {
      result.device = reader.read(now, skipped);
    } catch (const std::exception& error) {
      result.own_failure = error.what();
    }
    const std::lock_guard lock(signal->mutex);
    done = true;
    signal->finished.notify_one();
  }

  DeviceReader reader;
  const std::shared_ptr<WorkerSignal> signal;
  SkippedOfDevice skipped;
  Result result;
  std::atomic<TimePoint> file_begun = TimePoint();
  std::atomic<bool> abandoned = false;
  std::atomic<bool> done = false;
};

DeviceWorker::DeviceWorker(const std::string& class_path, std::string device_name,
                           std::shared_ptr<WorkerSignal> signal)
    : name(std::move(device_name)), task_(std::make_shared<Task>(class_path, name, std::move(signal))) {}

DeviceWorker::~DeviceWorker() {
  if (busy()) {
    abandon();
    thread_.detach();
  } else if (thread_.joinable()) {
    thread_.join();
  }
}

void DeviceWorker::start(TimePoint now, SkippedOfDevice skipped) {
  // A result that arrived after its deadline is of unknown age.
  take_result();
  task_->skipped = std::move(skipped);
  task_->done = false;
  task_->abandoned = false;
  task_->begin_file();
  started_ = now;
  thread_ = start_thread([task = task_, now](const std::stop_token& /*stop*/) { task->run(now); });
}

void DeviceWorker::abandon() {
  task_->abandoned = true;
}

std::optional<DeviceWorker::Result> DeviceWorker::take_result() {
  if (!thread_.joinable() || !task_->done) {
    return std::nullopt;
  }
  thread_.join();
  return std::exchange(task_->result, {});
}

bool DeviceWorker::busy() const {
  return thread_.joinable() && !task_->done;
}

bool DeviceWorker::stuck() const {
  return busy() && std::chrono::steady_clock::now() - task_->file_begun.load() > kStuckInOneFile;
}

}  // namespace ibscope::sysfs
