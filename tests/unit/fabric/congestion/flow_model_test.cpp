#include <gtest/gtest.h>

#include "lab/flows/trial.h"
#include "lab/flows/truth.h"

namespace ibscope::flows {
namespace {

// Hosts 0 and 1 on one switch, and 2 and 3 on another. The expected values are worked out by hand.
class FlowModel : public testing::Test {
 protected:
  FlowModel() {
    for (const unsigned level : {0, 0, 0, 0, 1, 2}) {
      scenario.network.add_device(level);
    }
    for (size_t host = 0; host < 4; ++host) {
      scenario.network.add_cable(host, host < 2 ? 4 : 5);
    }
    trunk = scenario.network.add_cable(4, 5);
  }

  static size_t from_host(size_t host) { return 2 * host; }
  static size_t to_host(size_t host) { return 2 * host + 1; }
  void send(size_t from, size_t to, double demand) {
    scenario.flows.push_back({scenario.network.route(from, to, [](size_t) { return 0; }), demand});
  }
  std::map<size_t, TrueRoot> run() {
    Dice dice(1);
    records = run_flows(scenario.network, scenario.flows, {}, dice);
    return true_roots(scenario, records);
  }

  Scenario scenario;
  size_t trunk = 0;
  std::vector<LinkRecord> records;
};

TEST_F(FlowModel, CarriesLineRateWithoutWaiting) {
  send(0, 2, 1);
  EXPECT_TRUE(run().empty());
  EXPECT_NEAR(records[to_host(2)].sent, 1, 1e-6);
  EXPECT_EQ(records[trunk].waited + records[from_host(0)].waited, 0);
}

TEST_F(FlowModel, GivesASmallFlowAllItWantsAndTheFullLinkNoWaits) {
  send(0, 2, 1);
  send(1, 3, 0.2);
  const auto roots = run();
  EXPECT_NEAR(records[to_host(2)].sent, 0.8, 1e-3);
  EXPECT_NEAR(records[from_host(0)].waited, 0.2, 1e-3);
  EXPECT_EQ(records[trunk].waited + records[from_host(1)].waited, 0);
  ASSERT_EQ(roots.size(), 1);
  EXPECT_FALSE(roots.at(trunk).holds_up_switch);
}

TEST_F(FlowModel, LetsASlowHostHoldUpAFlowThatMerelySharesALink) {
  scenario.network.links[to_host(2)].drain = 0.2;
  send(0, 2, 0.5);
  send(1, 3, 0.5);
  const auto roots = run();
  EXPECT_NEAR(records[to_host(3)].sent, 0.2, 0.01);
  EXPECT_NEAR(records[trunk].waited, 0.6, 0.01);
  ASSERT_EQ(roots.size(), 1);
  EXPECT_EQ(roots.at(to_host(2)).cause, "slow_receiver");
}

TEST(SlowCongestionAccuracy, MeetsItsTargetsOnSteadyFaults) {
  const Score score = run_trial({.first_seed = kFirstReportedSeed, .scenarios = 2000});
  EXPECT_GE(score.confirmed.precision.value(), 0.95);
  EXPECT_GE(score.confirmed.recall.value(), 0.95);
  EXPECT_GE(score.confirmed.cause.value(), 0.90);
  EXPECT_EQ(score.by_true_cause.size(), 6);
  EXPECT_LT(score.ten_most_waiting.recall.value(), score.confirmed.recall.value());
}

TEST(SlowCongestionAccuracy, FindsNoRootInHealthyHeavyTraffic) {
  const Score score = run_trial({.first_seed = kFirstReportedSeed, .scenarios = 100, .faults = false});
  EXPECT_GT(score.busy_links.hits, 500);
  EXPECT_EQ(score.scenarios_with_root.hits, 0);
}

}  // namespace
}  // namespace ibscope::flows
