#pragma once

#include <algorithm>

#include "support/clock.h"

namespace ibscope {

// When to try again something that keeps failing: the pause doubles with each failure in a row.
class Backoff {
 public:
  struct Policy {
    Duration first;
    Duration longest;
    unsigned failures_forgiven = 0;  // This many failures in a row cost no pause.

    constexpr Duration pause_after(unsigned failures) const {
      if (failures <= failures_forgiven) {
        return Duration::zero();
      }
      Duration pause = first;
      for (unsigned failure = failures_forgiven + 1; failure < failures && pause < longest; ++failure) {
        pause *= 2;
      }
      return std::min(pause, longest);
    }
  };

  bool is_due(TimePoint now) const { return now >= next_try_; }
  TimePoint next_try() const { return next_try_; }
  unsigned failures() const { return failures_; }

  void fail(TimePoint now, const Policy& policy) { next_try_ = now + policy.pause_after(++failures_); }
  // Allows a try now. If that fails too, the pauses go on growing.
  void end_pause() { next_try_ = TimePoint::min(); }
  void reset() { *this = {}; }

 private:
  TimePoint next_try_ = TimePoint::min();
  unsigned failures_ = 0;
};

}  // namespace ibscope
