#pragma once

#include <algorithm>
#include <cmath>

namespace ibscope::test {

// A load of `level` for the first share `duty` of each period, and none for the rest.
struct OnOff {
  double level = 0;
  double duty = 1;
  double period = 0.1;
  double delay = 0;

  // The seconds of full load until `time`.
  double until(double time) const {
    const double periods = (time - delay) / period + 1;
    return level * period * (std::floor(periods) * duty + std::min(duty, periods - std::floor(periods)));
  }
};

// The time as of which a device answers, if it renews its counters every `refresh` seconds.
inline double last_refresh(double time, double refresh) {
  return refresh > 0 ? std::floor(time / refresh) * refresh : time;
}

}  // namespace ibscope::test
