#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <string>
#include <thread>

#include "support/clock.h"

namespace ibscope {

// Writes lines to a descriptor from a thread of its own, so that a reader who stops holds up nobody else.
// Lines that cannot be written are dropped, and a notice of their number takes their place.
class LineQueue {
 public:
  struct Limits {
    size_t bytes = size_t{1} << 20;
    // New lines are dropped once one write has taken this long.
    Duration stall_time = std::chrono::seconds(2);
  };
  using Notice = std::string (*)(uint64_t dropped);

  // Throws NoThread.
  LineQueue(int fd, Notice notice, Limits limits);

  // While the reader keeps up, returns only once the line is out, so that a crash loses none. Never waits
  // for more than a tenth of a second.
  void add(std::string line);
  // Waits until all lines are out, or until one write has taken `patience`.
  void flush(Duration patience);
  uint64_t dropped() const;

 private:
  struct Entry {
    uint64_t dropped = 0;  // How many lines are missing at this place.
    std::string line = {};
  };

  void write_lines(const std::stop_token& stop);
  bool try_write(const std::string& text) const;

  const int fd_;
  const Notice notice_;
  const Limits limits_;

  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Entry> entries_;  // The first stays here until it has been written.
  size_t bytes_ = 0;
  TimePoint first_since_;
  uint64_t dropped_ = 0;
  std::jthread writer_;
};

}  // namespace ibscope
