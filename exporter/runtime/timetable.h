#pragma once

#include "collectors/collector.h"

// When a collector runs next, and how long its results hold.
namespace ibscope::runtime {

struct RunRecord {
  TimePoint started;
  TimePoint finished;
  bool succeeded = false;
  bool reached_fabric = true;      // False if it failed before it could send anything.
  unsigned failures_in_a_row = 0;  // Counts only runs that reached the fabric.

  Duration duration() const { return finished - started; }
};

TimePoint next_run(const collectors::Schedule& schedule, const RunRecord& last, bool early_run_requested);

// Returns three of the collector's periods, and at least 10 s, so that one slow or failed run leaves no gap.
Duration default_max_age(const collectors::Schedule& schedule, Duration run_duration);

}  // namespace ibscope::runtime
