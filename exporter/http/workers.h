#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <set>
#include <thread>

#include "support/clock.h"

namespace ibscope::http {

// Keeps one thread free for the next connection, and lets threads end when there are more. It counts one
// thread that it did not start, CivetWeb's own, which never ends.
class Workers {
 public:
  struct Hooks {
    // Serves connections on the calling thread, until finish_connection() has returned true.
    std::function<void()> work;
    // Is told how many threads there can be, whenever the system's limits change that.
    std::function<void(unsigned)> set_most_threads;
  };

  Workers(unsigned most, Hooks hooks) : most_(most), hooks_(std::move(hooks)), allowed_(most) {}

  // Starts the first free thread. Throws NoThread.
  void start();
  // A thread calls these around each connection, and may repeat a call. finish_connection() returns true if
  // the thread is to end.
  void begin_connection();
  bool finish_connection();
  // Waits until every call of `work` has returned.
  void wait_until_ended();

 private:
  void add_thread();

  const unsigned most_;
  const Hooks hooks_;

  std::mutex mutex_;
  unsigned threads_ = 1;  // Those that will take another connection, or have one.
  unsigned running_ = 0;  // The calls of `work`.
  std::set<std::thread::id> busy_;
  unsigned allowed_;
  TimePoint next_try_beyond_allowed_;
  std::condition_variable ended_;
};

}  // namespace ibscope::http
