#include "fabric/congestion/tracker.h"

#include <gtest/gtest.h>

#include "staged_rates.h"

namespace ibscope::test {
namespace {

class CongestionTracker : public testing::Test {
 protected:
  // One letter for each diagnosis, given and returned: S for a slow receiver, F for a full link, . for
  // neither.
  std::string track(std::string_view found) {
    std::string named;
    for (const char letter : found) {
      fabric.load("leaf0/3", letter == 'F' ? 0.99 : 0.3, letter == 'S' ? 0.7 : 0);
      fabric.load("spine0/1", 0.3, letter == '.' ? 0 : 0.7);
      const std::vector<Root> roots = tracker.update(fabric.rates.topology, diagnose(fabric.rates));
      named += roots.empty() ? '.' : roots[0].cause == Cause::kSlowReceiver ? 'S' : 'F';
    }
    return named;
  }

  Sketch sketch = four_leaves();
  StagedRates fabric{sketch.topology()};
  RootTracker tracker;
};

TEST_F(CongestionTracker, NamesASteadyRootAtItsSecondDiagnosisAndDropsItLikewise) {
  EXPECT_EQ(track(".SSSS..."), "..SSSS..");
}

TEST_F(CongestionTracker, TakesTheFirstDiagnosisAsItIs) {
  EXPECT_EQ(track("S"), "S");
  tracker.forget();
  EXPECT_EQ(track("F"), "F");
}

TEST_F(CongestionTracker, IgnoresBlipsAndHoldsARootThatComesAndGoes) {
  EXPECT_EQ(track(".S..S..S.S.S.S.."), ".........SSSSSS.");
}

TEST_F(CongestionTracker, ChangesACauseOnlyOnceItLasts) {
  EXPECT_EQ(track("SFSFSFFF"), "SSSSSSFF");
}

TEST_F(CongestionTracker, CarriesAFadingRootOverToANewTopology) {
  track("SS");
  // Its GUID sorts first, so every index moves.
  sketch.node("newcomer").guid = 0;
  sketch.attach("newcomer", NodeKind::kAdapter, "leaf3");
  fabric = StagedRates(sketch.topology());

  const std::vector<Root> roots = tracker.update(fabric.rates.topology, {});
  ASSERT_EQ(fabric.describe(roots), StagedRates::Names{"leaf0/3 slow_receiver"});
  EXPECT_TRUE(roots[0].fading);
  EXPECT_EQ(fabric.name_of(roots[0].victims.at(0).port), "spine0/1");
  EXPECT_EQ(roots[0].end_nodes, std::vector{fabric.node_behind("leaf0/3")});
}

TEST_F(CongestionTracker, DropsARootWhoseLinkHasGone) {
  track("SS");
  sketch.unlink(sketch.id("leaf0", 3));
  EXPECT_TRUE(
      tracker.update(std::make_shared<const Topology>(sketch.after(*fabric.rates.topology)), {}).empty());
}

}  // namespace
}  // namespace ibscope::test
