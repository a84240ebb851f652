#pragma once

#include <vector>

#include "fabric/bursts/burst_report.h"

namespace ibscope {

// What a counter gained between two successive readings.
struct CounterStep {
  double from = 0;
  double to = 0;
  double rise = 0;
  double time_error = 0;  // Of both readings together.

  double length() const { return to - from; }
  double rate() const { return rise / length(); }
  // The rate that the port reached for certain, however late the replies were.
  double least_rate() const { return rise / (length() + time_error); }
  // For a counter of seconds: it gained well over the time that passed, so the earlier reading was stale.
  bool is_impossible() const { return least_rate() > 1.25; }
};

using CounterSteps = std::vector<CounterStep>;  // In order of time, perhaps with gaps.

struct PortSteps {
  PortId port;
  double usual_length = 0;
  CounterSteps sending = {};
  CounterSteps waiting = {};
  CounterSteps wait_ticks = {};
};

// Leaves out readings whose time is too uncertain, and steps so long that they would hide a burst.
PortSteps steps_of(const PortTrace& trace);

double total_rise(const CounterSteps& steps);
double total_length(const CounterSteps& steps);

}  // namespace ibscope
