#pragma once

#include <algorithm>

#include "collectors/collector.h"

// When a collector runs next, and how long its results hold.
namespace ibscope::runtime {

struct RunRecord {
  TimePoint started;
  TimePoint finished;
  bool succeeded = false;
  bool reached_fabric = true;                  // False if it failed before it could send anything.
  unsigned failures_in_a_row = 0;              // Counts only runs that reached the fabric.
  Duration duration_before = Duration::max();  // Of the last successful run before this one.

  Duration duration() const { return finished - started; }
  // What a run costs the fabric. One slow run is taken for a stall, in which little was sent.
  Duration cost() const { return std::min(duration(), duration_before); }
};

TimePoint next_run(const collectors::Schedule& schedule, const RunRecord& last, bool early_run_requested);

// Returns three of the collector's periods, and at least 10 s, so that one slow or failed run leaves no gap.
Duration default_max_age(const collectors::Schedule& schedule, const RunRecord& run);

}  // namespace ibscope::runtime
