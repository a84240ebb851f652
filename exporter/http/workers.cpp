#include "exporter/http/workers.h"

#include <future>
#include <vector>

#include "support/log.h"
#include "support/thread.h"

namespace ibscope::http {
namespace {

// With two, one client at a time never makes a thread start or end.
constexpr unsigned kMostFreeThreads = 2;
// Beyond these few, a thread is started only if that leaves tasks for the collectors: four readers of sysfs
// and a child process. A flood of connections could otherwise use up a limit on tasks.
constexpr unsigned kEssentialThreads = 4;
constexpr unsigned kTasksForCollectors = 5;
constexpr std::chrono::seconds kPauseAfterRefusal{10};

thread_local bool started_by_workers = false;

// Calls `action` while so many tasks are taken. Limits come from several places and are shared with other
// processes, so taking the tasks is the only way to learn that they are there. Throws NoThread.
void while_holding_tasks(unsigned count, const std::function<void()>& action) {
  std::vector<std::jthread> holders;
  // Its destructor releases the holders.
  std::promise<void> release;
  const std::shared_future<void> released = release.get_future();
  holders.reserve(count);
  while (holders.size() < count) {
    holders.push_back(start_thread([released](const std::stop_token&) { released.wait(); }));
  }
  action();
}

}  // namespace

void Workers::start() {
  const std::lock_guard lock(mutex_);
  add_thread();
}

void Workers::begin_connection() {
  std::unique_lock lock(mutex_);
  busy_.insert(std::this_thread::get_id());
  const TimePoint now = system_clock().now();
  if (busy_.size() < threads_ || threads_ >= (now < next_try_beyond_allowed_ ? allowed_ : most_)) {
    return;
  }
  try {
    while_holding_tasks(threads_ < kEssentialThreads ? 0 : kTasksForCollectors, [this] { add_thread(); });
    if (threads_ > allowed_) {
      allowed_ = most_;
      hooks_.set_most_threads(most_);
    }
  } catch (const std::exception& error) {
    const unsigned allowed = allowed_ = threads_;
    next_try_beyond_allowed_ = now + kPauseAfterRefusal;
    hooks_.set_most_threads(allowed);
    lock.unlock();
    log::warn("serving {} connections at a time, not the {} of --web.max-connections: {}", allowed, most_,
              error.what());
  }
}

bool Workers::finish_connection() {
  const std::lock_guard lock(mutex_);
  const bool was_busy = busy_.erase(std::this_thread::get_id()) > 0;
  if (!was_busy || !started_by_workers || threads_ - busy_.size() <= kMostFreeThreads) {
    return false;
  }
  --threads_;
  return true;
}

void Workers::wait_until_ended() {
  std::unique_lock lock(mutex_);
  ended_.wait(lock, [this] { return running_ == 0; });
}

void Workers::add_thread() {
  start_thread([this](const std::stop_token&) {
    started_by_workers = true;
    hooks_.work();
    const std::lock_guard lock(mutex_);
    --running_;
    ended_.notify_all();
  }).detach();
  ++threads_;
  ++running_;
}

}  // namespace ibscope::http
