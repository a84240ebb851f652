#pragma once

#include <algorithm>
#include <mutex>

#include "support/clock.h"

namespace ibscope {

// Limits the MADs per second of all engines together.
class Pacer {
 public:
  // 0 is no limit.
  explicit Pacer(unsigned per_second)
      : spacing_(per_second == 0 ? Duration::zero() : Duration(std::chrono::seconds(1)) / per_second) {}

  bool try_take(TimePoint now) {
    if (spacing_ == Duration::zero()) {
      return true;
    }
    const std::lock_guard lock(mutex_);
    if (next_ > now) {
      return false;
    }
    next_ = std::max(next_, now - kCatchUp) + spacing_;
    return true;
  }

 private:
  // Callers may sleep this long between tries, so a burst may make up for that much lost time.
  static constexpr std::chrono::milliseconds kCatchUp{10};

  const Duration spacing_;
  std::mutex mutex_;
  TimePoint next_;
};

}  // namespace ibscope
