#include "fabric/jobs/harm.h"

#include <gtest/gtest.h>

#include "tests/support/staged_roots.h"

namespace ibscope::test {
namespace {

// n6 and n12 run no job.
class HarmTest : public testing::Test, protected StagedRoots {
 protected:
  HarmTest() {
    run({{.id = "1", .hosts = {"n1", "n2", "n3", "n7"}}, {.id = "2", .hosts = {"n4", "n5", "n8"}}});
  }

  AssessedRoot assess(const Root& root) const { return assess_root(*fabric, root, jobs.get()); }
  std::string_view harm(const Root& root) const { return to_string(assess(root).harm); }
};

TEST_F(HarmTest, AFaultCallsForActionEvenIfItIsIntermittentAndInOneJob) {
  Root& root = add_incast("n7", {{"n1"}});
  root.intermittent = true;
  for (const Cause cause : {Cause::kSlowReceiver, Cause::kDegradedLink, Cause::kCreditLoop}) {
    root.cause = cause;
    EXPECT_EQ(harm(root), "fault");
    EXPECT_TRUE(assess(root).actionable());
    EXPECT_TRUE(assess_root(*fabric, root, nullptr).actionable());
  }
}

TEST_F(HarmTest, AJobsOwnIncastCallsForNoAction) {
  const AssessedRoot assessed = assess(add_incast("n7", {{"n1"}, {"n2"}}));
  EXPECT_EQ(assessed.harm, Harm::kOwnTraffic);
  EXPECT_EQ(assessed.owner->id, "1");
  EXPECT_FALSE(assessed.actionable());
}

TEST_F(HarmTest, HoldingUpASecondJobCallsForAction) {
  Root& root = add_incast("n7", {{"n1", 0.6}, {"n2", 0.7}, {"n4", 0.8}});
  root.intermittent = true;
  const AssessedRoot assessed = assess(root);
  EXPECT_EQ(assessed.harm, Harm::kOtherJobs);
  EXPECT_TRUE(assessed.actionable());
  ASSERT_EQ(assessed.held_jobs.size(), 2);
  EXPECT_EQ(assessed.held_jobs[0].job->id, "2");
  EXPECT_EQ(assessed.held_jobs[1].share, 0.7);
}

TEST_F(HarmTest, AJobMayBeHeldUpByTrafficThatIsNotItsOwn) {
  EXPECT_EQ(harm(add_incast("n8", {{"n1"}})), "other_jobs");
  EXPECT_EQ(harm(add_full_link(port("spine", 2), {"n8"}, {{"n1"}})), "other_jobs");
  EXPECT_EQ(harm(add_full_link(port("spine", 2), {"n7", "n8"}, {{"n1"}})), "own_traffic");
}

TEST_F(HarmTest, NeighboursOnALeafThatDoNotWaitAreNotHurt) {
  const AssessedRoot assessed =
      assess(add_full_link(port("left", 7), {"n1", "n2", "n3", "n4", "n5"}, {{"n2"}, {"n1"}}));
  EXPECT_EQ(assessed.harm, Harm::kOwnTraffic);
  EXPECT_EQ(assessed.held_hosts, (std::vector<std::string>{"n2", "n1"}));
  EXPECT_EQ(assessed.end_nodes, (std::vector{node("n1"), node("n2")}));
}

TEST_F(HarmTest, TrafficToOrFromHostsInNoJobIsAnybodys) {
  EXPECT_EQ(harm(add_incast("n12", {{"n1"}, {"n2"}})), "unknown");
  EXPECT_EQ(harm(add_incast("n7", {{"n1"}, {"n6"}})), "unknown");
  EXPECT_EQ(harm(add_incast("n12", {{"n6"}})), "unknown");
  EXPECT_EQ(harm(add_full_link(port("spine", 2), {"n8", "n12"}, {{"n1"}})), "unknown");
  EXPECT_EQ(harm(add_incast("n12", {{"n1"}, {"n4"}})), "other_jobs");
}

TEST_F(HarmTest, AHostThatJobsShareDoesNotTellWhoseTheTrafficIs) {
  run({{.id = "1", .hosts = {"n1", "n2", "n7"}}, {.id = "2", .hosts = {"n2", "n8"}}});
  EXPECT_EQ(harm(add_incast("n7", {{"n1"}, {"n2"}})), "unknown");
}

TEST_F(HarmTest, AHeterogeneousJobIsOneButArrayTasksAreNot) {
  const Root& root = add_incast("n7", {{"n1"}});
  run({{.id = "5+0", .hosts = {"n1"}}, {.id = "5+1", .hosts = {"n7"}}});
  EXPECT_EQ(harm(root), "own_traffic");
  run({{.id = "5_0", .hosts = {"n1"}}, {.id = "5_1", .hosts = {"n7"}}});
  EXPECT_EQ(harm(root), "other_jobs");
}

TEST_F(HarmTest, SendersThatShowNoWaitsCanClearAJobButNotAccuseOne) {
  Root& root = add_incast("n7", {});
  EXPECT_EQ(harm(root), "unknown");
  root.victims = {{.port = port("left", 7), .end_nodes = {node("n1"), node("n2")}}};
  EXPECT_EQ(harm(root), "own_traffic");
  root.victims[0].end_nodes.push_back(node("n4"));
  EXPECT_EQ(harm(root), "unknown");
}

TEST_F(HarmTest, WithoutJobsOnlyASteadyRootCallsForAction) {
  jobs = nullptr;
  Root& root = add_incast("n7", {{"n1"}});
  EXPECT_EQ(harm(root), "unknown");
  EXPECT_TRUE(assess(root).actionable());
  root.intermittent = true;
  EXPECT_FALSE(assess(root).actionable());
}

TEST_F(HarmTest, RootsThatCallForActionComeFirstAndSuspectedOnesLast) {
  add_incast("n9", {{"n1"}, {"n4"}}).suspected = true;
  add_incast("n10", {{"n1"}, {"n4"}}).cause = Cause::kUnknown;
  add_incast("n7", {{"n1"}});
  add_incast("n8", {{"n1"}});
  std::vector<std::pair<std::ptrdiff_t, bool>> order;
  for (const AssessedRoot& assessed : assess_roots(*fabric, roots, jobs.get())) {
    order.emplace_back(assessed.root - roots.data(), assessed.actionable());
  }
  EXPECT_EQ(order, (decltype(order){{3, true}, {1, false}, {2, false}, {0, false}}));
}

}  // namespace
}  // namespace ibscope::test
