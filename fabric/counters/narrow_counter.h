#pragma once

#include <cstdint>

namespace ibscope {

// Accumulates a hardware counter that stops at its maximum and never wraps, so that a lower reading can only
// mean a clear. That one rule also covers our own clears: no Set or reply is ever taken on trust.
struct NarrowCounter {
  uint64_t carried_over = 0;  // What was counted before the last clear.
  uint64_t last = 0;

  // True if the counter was cleared since the last reading.
  bool observe(uint64_t reading) {
    const bool cleared = reading < last;
    if (cleared) {
      carried_over += last;
    }
    last = reading;
    return cleared;
  }

  uint64_t total() const { return carried_over + last; }
};

}  // namespace ibscope
