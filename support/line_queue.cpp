#include "support/line_queue.h"

#include "support/file.h"
#include "support/thread.h"

namespace ibscope {
namespace {

constexpr std::chrono::milliseconds kLongestWaitForOwnLine{100};

}  // namespace

LineQueue::LineQueue(int fd, Notice notice, Limits limits)
    : fd_(fd),
      notice_(notice),
      limits_(limits),
      writer_(start_thread([this](const std::stop_token& stop) { write_lines(stop); })) {}

void LineQueue::add(std::string line) {
  std::unique_lock lock(mutex_);
  const TimePoint now = system_clock().now();
  const bool behind = !entries_.empty();
  if (behind && (bytes_ + line.size() > limits_.bytes || now - first_since_ >= limits_.stall_time)) {
    // An entry without a line only carries the count. The first entry is the writer's, and must not change.
    if (entries_.size() == 1 || !entries_.back().line.empty()) {
      entries_.emplace_back();
    }
    ++entries_.back().dropped;
    ++dropped_;
    return;
  }
  bytes_ += line.size();
  entries_.push_back({.line = std::move(line)});
  if (!behind) {
    first_since_ = now;
    changed_.notify_all();
    changed_.wait_for(lock, kLongestWaitForOwnLine, [this] { return entries_.empty(); });
  }
}

void LineQueue::flush(Duration patience) {
  std::unique_lock lock(mutex_);
  while (!entries_.empty() && system_clock().now() < first_since_ + patience) {
    changed_.wait_until(lock, first_since_ + patience);
  }
}

uint64_t LineQueue::dropped() const {
  const std::lock_guard lock(mutex_);
  return dropped_;
}

void LineQueue::write_lines(const std::stop_token& stop) {
  uint64_t untold = 0;
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [this] { return !entries_.empty(); })) {
    const Entry& entry = entries_.front();
    lock.unlock();
    untold += entry.dropped;
    if (untold > 0 && try_write(notice_(untold))) {
      untold = 0;
    }
    const bool written = try_write(entry.line);
    lock.lock();
    if (!written) {
      ++untold;
      ++dropped_;
    }
    bytes_ -= entry.line.size();
    entries_.pop_front();
    first_since_ = system_clock().now();
    changed_.notify_all();
  }
}

bool LineQueue::try_write(const std::string& text) const {
  try {
    write_all(fd_, "log", text);
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace ibscope
