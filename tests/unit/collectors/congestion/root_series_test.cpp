#include <gtest/gtest.h>

#include "collectors/congestion/metrics.h"
#include "tests/support/rig.h"
#include "tests/support/staged_roots.h"

namespace ibscope::test {
namespace {

class RootSeries : public testing::Test, protected StagedRoots {
 protected:
  Scrape scrape(const collectors::CongestionLimits& limits = {}) const {
    metrics::Snapshot snapshot;
    collectors::add_congestion_metrics(*state().results.find<FabricCongestion>(), jobs.get(),
                                       collectors::LabelCache().of(fabric->topology), limits, snapshot);
    return Scrape(snapshot);
  }
};

TEST_F(RootSeries, OwnTrafficIsMarkedAndDoesNotCrowdOutAFault) {
  run({{.id = "1", .hosts = {"n1", "n7"}}});
  const PortId own = id(add_incast("n7", {{"n1"}}).port);
  roots.back().intermittent = true;
  const PortId slow = id(add_incast("n8", {}).port);
  roots.back().cause = Cause::kSlowReceiver;

  const LabelMap harmless{{"pattern", "intermittent"}, {"harm", "own_traffic"}, {"actionable", "false"}};
  EXPECT_EQ(scrape().value("congestion_root_info", at(own, harmless)), 1);
  const Scrape capped = scrape({.roots = 1});
  EXPECT_EQ(capped.value("congestion_root_info", at(slow, {{"harm", "fault"}, {"actionable", "true"}})), 1);
  EXPECT_EQ(capped.count("congestion_root_info"), 1);
  EXPECT_EQ(capped.value("congestion_actionable_roots"), 1);
}

TEST_F(RootSeries, ARootListsTheTenJobsThatItHoldsUpLongest) {
  std::vector<Job> running{{.id = "1", .hosts = {"n1"}}};
  for (const char* job : {"2", "3", "4", "5", "6", "7", "8", "9", "10", "11"}) {
    running.push_back({.id = job, .hosts = {"n2"}});
  }
  run(running);
  add_incast("n7", {{"n2", 0.5}, {"n1", 0.1}});
  EXPECT_EQ(scrape().count("congestion_root_held_job"), 10);
  EXPECT_EQ(scrape().count("congestion_root_held_job", {{"job_id", "1"}}), 0);
  EXPECT_EQ(scrape().value("congestion_series_omitted", {{"list", "jobs_of_root"}}), 1);
}

}  // namespace
}  // namespace ibscope::test
