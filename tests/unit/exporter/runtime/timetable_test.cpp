#include "exporter/runtime/timetable.h"

#include <gtest/gtest.h>

namespace ibscope::runtime {
namespace {

using namespace std::chrono_literals;

constexpr collectors::Schedule kSweeps{.interval = 10s};
constexpr collectors::Schedule kWalks{.interval = 1min, .max_time_share = 0.1};

Duration period_after(const collectors::Schedule& schedule, Duration took, unsigned failures = 0,
                      bool early = false) {
  const RunRecord last{
      .started = {}, .finished = TimePoint(took), .succeeded = failures == 0, .failures_in_a_row = failures};
  return std::chrono::round<std::chrono::seconds>(next_run(schedule, last, early).time_since_epoch());
}

TEST(Timetable, SweepsKeepTheirIntervalFromStartToStartEvenAfterFailures) {
  EXPECT_EQ(period_after(kSweeps, 2s), 10s);
  EXPECT_EQ(period_after(kSweeps, 2s, 9), 10s);
  EXPECT_EQ(period_after(kSweeps, 15s), 15s);
}

TEST(Timetable, WalksTakeAtMostATenthOfTheTimeEvenWhenAskedToComeEarly) {
  EXPECT_EQ(period_after(kWalks, 1s), 1min);
  EXPECT_EQ(period_after(kWalks, 30s), 5min);
  EXPECT_EQ(period_after(kWalks, 100ms, 0, true), 10s);
  EXPECT_EQ(period_after(kWalks, 3s, 0, true), 30s);
}

TEST(Timetable, FailedWalksBackOffUnlessNothingWasSent) {
  EXPECT_EQ(period_after(kWalks, 1s, 1, true), 1min);
  EXPECT_EQ(period_after(kWalks, 1s, 3), 4min);
  EXPECT_EQ(period_after(kWalks, 1s, 1000), 10min);
  EXPECT_EQ(next_run(kWalks, {.started = {}, .finished = {}, .reached_fabric = false}, false), TimePoint(5s));
}

TEST(Timetable, ResultsLastThreePeriods) {
  const auto took = [](Duration duration) {
    return RunRecord{.started = {}, .finished = TimePoint(duration)};
  };
  EXPECT_EQ(default_max_age(kSweeps, took(1s)), 30s);
  EXPECT_EQ(std::chrono::round<std::chrono::seconds>(default_max_age(kWalks, took(30s))), 15min);
  EXPECT_EQ(default_max_age({.interval = 100ms}, took(1ms)), 10s);
}

TEST(Timetable, OneStalledWalkPutsOffNeitherTheNextNorTheExpiryOfItsResults) {
  const RunRecord stalled{
      .started = {}, .finished = TimePoint(30s), .succeeded = true, .duration_before = 100ms};
  EXPECT_EQ(next_run(kWalks, stalled, false), TimePoint(1min));
  EXPECT_EQ(next_run(kWalks, stalled, true), TimePoint(30s));
  EXPECT_EQ(default_max_age(kWalks, stalled), 3min);
}

}  // namespace
}  // namespace ibscope::runtime
