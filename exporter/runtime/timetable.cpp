#include "exporter/runtime/timetable.h"

#include <algorithm>
#include "support/backoff.h"

namespace ibscope::runtime {
namespace {

using namespace std::chrono_literals;

constexpr Duration kRetryWhenUnavailable = 5s;
constexpr Duration kLeastGapBeforeEarlyRun = 10s;
constexpr Duration kLongestBackOff = 10min;
constexpr Duration kLeastMaxAge = 10s;

Duration shortest_period(const collectors::Schedule& schedule, const RunRecord& run) {
  return schedule.max_time_share > 0
             ? std::max(run.duration(),
                        std::chrono::duration_cast<Duration>(run.cost() / schedule.max_time_share))
             : run.duration();
}

}  // namespace

TimePoint next_run(const collectors::Schedule& schedule, const RunRecord& last, bool early_run_requested) {
  Duration period = schedule.interval;
  if (!last.reached_fabric) {
    period = std::min(period, kRetryWhenUnavailable);
  } else if (last.failures_in_a_row > 0 && schedule.max_time_share > 0) {
    const Backoff::Policy backoff{.first = period, .longest = std::max(period, kLongestBackOff)};
    period = backoff.pause_after(last.failures_in_a_row);
  } else if (early_run_requested) {
    period = std::min(period, kLeastGapBeforeEarlyRun);
  }
  return last.started + std::max(period, shortest_period(schedule, last));
}

Duration default_max_age(const collectors::Schedule& schedule, const RunRecord& run) {
  return std::max(kLeastMaxAge, 3 * std::max(schedule.interval, shortest_period(schedule, run)));
}

}  // namespace ibscope::runtime
