#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace ibscope {

// What one collector must remember over a restart so that its counters go on where they were.
struct SavedCounters {
  struct Count {
    std::string port;
    std::string counter;
    uint64_t carried_over = 0;
    uint64_t last = 0;  // The last reading, which shows whether the counter was cleared meanwhile.

    bool operator==(const Count&) const = default;
  };

  // Where a port's wait seconds stood when the length of its tick last changed.
  struct WaitBase {
    std::string port;
    uint64_t ticks = 0;
    double seconds = 0;
    double seconds_per_tick = 0;

    bool operator==(const WaitBase&) const = default;
  };

  std::vector<Count> counts;
  std::vector<WaitBase> wait_bases;

  bool operator==(const SavedCounters&) const = default;
};

}  // namespace ibscope
