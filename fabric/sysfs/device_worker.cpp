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
struct DeviceTask {
  DeviceTask(const std::string& class_path, const std::string& name,
             std::shared_ptr<WorkerSignal> worker_signal)
      : reader(class_path, name, [this] { begin_file(); }), signal(std::move(worker_signal)) {}

  void begin_file() {
    if (abandoned) {
      throw Error("abandoned");
    }
    file_begun = std::chrono::steady_clock::now();
  }

  // Returns the task that this thread is to run next, if any.
  std::shared_ptr<DeviceTask> run() {
    try {
      result.device = reader.read(now, skipped);
    } catch (const std::exception& error) {
      result.own_failure = error.what();
    }
    std::shared_ptr<DeviceTask> next;
    const std::lock_guard lock(signal->mutex);
    done = true;
    if (signal->on_result) {
      signal->next_of_free_thread = &next;
      signal->on_result();
      signal->next_of_free_thread = nullptr;
    }
    return next;
  }

  DeviceReader reader;
  const std::shared_ptr<WorkerSignal> signal;
  TimePoint now;
  SkippedOfDevice skipped;
  DeviceWorker::Result result;
  std::atomic<TimePoint> file_begun = TimePoint();
  std::atomic<bool> abandoned = false;
  std::atomic<bool> done = false;
};

DeviceWorker::DeviceWorker(const std::string& class_path, std::string device_name,
                           std::shared_ptr<WorkerSignal> signal)
    : name(std::move(device_name)),
      task_(std::make_shared<DeviceTask>(class_path, name, std::move(signal))) {}

DeviceWorker::~DeviceWorker() {
  abandon();
}

void DeviceWorker::start(TimePoint now, SkippedOfDevice skipped) {
  // A result that arrived after its deadline is of unknown age.
  take_result();
  task_->now = now;
  task_->skipped = std::move(skipped);
  task_->done = false;
  task_->abandoned = false;
  task_->begin_file();
  if (std::shared_ptr<DeviceTask>* next = std::exchange(task_->signal->next_of_free_thread, nullptr)) {
    *next = task_;
  } else {
    start_thread([first = task_](const std::stop_token& /*stop*/) {
      for (std::shared_ptr<DeviceTask> task = first; task;) {
        task = task->run();
      }
    }).detach();
  }
  started_ = now;
  owes_result_ = true;
}

void DeviceWorker::abandon() {
  task_->abandoned = true;
}

std::optional<DeviceWorker::Result> DeviceWorker::take_result() {
  if (!owes_result_ || !task_->done) {
    return std::nullopt;
  }
  owes_result_ = false;
  return std::exchange(task_->result, {});
}

bool DeviceWorker::busy() const {
  return owes_result_ && !task_->done;
}

bool DeviceWorker::stuck() const {
  return busy() && std::chrono::steady_clock::now() - task_->file_begun.load() > kStuckInOneFile;
}

}  // namespace ibscope::sysfs
