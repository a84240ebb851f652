#include <gtest/gtest.h>

#include "staged_rates.h"

namespace ibscope::test {
namespace {

class CongestionDiagnosis : public testing::Test {
 protected:
  using Names = StagedRates::Names;

  void stage_slow_receiver() {
    fabric.load("leaf0/3", 0.3, 0.7);
    fabric.load("spine0/1", 0.3, 0.7);
    fabric.load("leaf1/1", 0.3, 0.7);
  }
  void stage_full_downlink() {
    fabric.load("spine0/1", 0.99);
    fabric.load("leaf1/1", 0.5, 0.5);
    fabric.load("leaf2/1", 0.5, 0.5);
  }
  void stage_loop(double utilisation) {
    for (const char* port : {"leaf0/1", "spine0/2", "leaf1/2", "spine1/1"}) {
      fabric.load(port, utilisation, 1 - utilisation);
    }
  }

  Sketch sketch = four_leaves();
  StagedRates fabric{sketch.topology()};
};

TEST_F(CongestionDiagnosis, FollowsStallsToASlowReceiver) {
  stage_slow_receiver();
  const std::string sender = fabric.peer_of("leaf1/4");
  fabric.load(sender, 0.3, 0.7);

  EXPECT_EQ(fabric.roots(), Names{"leaf0/3 slow_receiver"});
  EXPECT_EQ(fabric.victims("leaf0/3"), (Names{"spine0/1", "leaf1/1", sender + "?"}));
  const Root root = fabric.root("leaf0/3");
  EXPECT_NEAR(root.lost_bytes_per_second.value(), 3 * 0.7 * 25e9, 1);
  EXPECT_EQ(root.end_nodes, std::vector{fabric.node_behind("leaf0/3")});
  EXPECT_EQ(root.victims.back().end_nodes, std::vector{fabric.node_behind("leaf1/4")});
  EXPECT_EQ(root.victims.back().lost_bytes_per_second, std::nullopt);
  EXPECT_TRUE(fabric.advises("leaf0/3", "more slowly than leaf0 port 3"));
}

TEST_F(CongestionDiagnosis, HoldsPortsAgainstTheThresholds) {
  fabric.load("leaf0/3", 0.3, 0.049);
  EXPECT_EQ(fabric.roots(), Names{});
  EXPECT_EQ(diagnose(fabric.rates, {.stalled = 0.04}).size(), 1);
  fabric.load("leaf0/3", 0.84, 0.05);
  EXPECT_EQ(fabric.roots(), Names{"leaf0/3 slow_receiver"});
  fabric.load("leaf0/3", 0.85, 0.05);
  EXPECT_EQ(fabric.roots(), Names{});
}

TEST_F(CongestionDiagnosis, BlamesABusyPortOnlyIfItsFeedersStall) {
  fabric.load("leaf0/3", 0.99);
  fabric.load("spine0/1", 0.5);
  fabric.load("spine1/1", 0.5);
  EXPECT_EQ(fabric.roots(), Names{});

  fabric.load("spine0/1", 0.5, 0.5);
  fabric.load("spine1/1", 0.5, 0.5);
  EXPECT_EQ(fabric.roots(), Names{"leaf0/3 receiver_link_full"});
  EXPECT_EQ(fabric.root("leaf0/3").evidence.stalled_feeders, 2);
}

TEST_F(CongestionDiagnosis, TellsUnevenRoutingFromOversubscriptionByTheSiblings) {
  stage_full_downlink();
  fabric.load("spine1/1", 0.2);
  EXPECT_EQ(fabric.roots(), Names{"spine0/1 uneven_routing"});
  EXPECT_TRUE(fabric.advises("spine0/1", "sibling links run at 20%"));

  fabric.load("spine1/1", 0.9);
  EXPECT_EQ(fabric.roots(), Names{"spine0/1 oversubscribed"});
}

TEST_F(CongestionDiagnosis, BlamesANarrowedLink) {
  for (Port* end : {&sketch.port(sketch.id("leaf0", 1)), &sketch.peer(sketch.id("leaf0", 1))}) {
    end->rate->lanes = 1;
  }
  fabric = StagedRates(sketch.topology());
  stage_full_downlink();
  EXPECT_EQ(fabric.roots(), Names{"spine0/1 degraded_link"});
  EXPECT_TRUE(fabric.advises("spine0/1", "1xHDR instead of 4xHDR. Reseat or replace the cable."));
}

TEST_F(CongestionDiagnosis, AdvisesOnALinkThatIsSetSlowerAsTheCheckOfLinksDoes) {
  for (Port* end : {&sketch.port(sketch.id("leaf0", 1)), &sketch.peer(sketch.id("leaf0", 1))}) {
    end->rate->lanes = 1;
    end->enabled = {};
  }
  for (int more = 0; more < 2; ++more) {
    sketch.link("leaf0", "spine0");
  }
  fabric = StagedRates(sketch.topology());
  stage_full_downlink();
  EXPECT_TRUE(fabric.advises("spine0/1", "Check which speeds and widths its two ports have enabled."));
}

TEST_F(CongestionDiagnosis, BlamesLostSiblingsWhetherRememberedOrNot) {
  const Topology before = sketch.topology();
  sketch.unlink(sketch.id("leaf0", 2));
  for (const Topology& topology : {sketch.after(before), sketch.topology()}) {
    fabric = StagedRates(topology);
    stage_full_downlink();
    EXPECT_EQ(fabric.roots(), Names{"spine0/1 degraded_link"});
    EXPECT_TRUE(fabric.advises("spine0/1", "sibling links are down"));
  }
}

TEST_F(CongestionDiagnosis, NamesALoopOnceEvenBesideAnotherRoot) {
  stage_loop(0);
  fabric.load("leaf2/1", 0, 1);
  fabric.load("leaf0/3", 0.5, 0.5);
  fabric.load("leaf1/3", 0.99);
  EXPECT_EQ(fabric.roots(), (Names{"leaf0/1 credit_loop", "leaf0/3 slow_receiver"}));
  EXPECT_EQ(fabric.victims("leaf0/1"), (Names{"spine0/2", "leaf1/2", "spine1/1", "leaf2/1"}));
  EXPECT_EQ(fabric.root("leaf0/1").evidence.loop.size(), 4);
}

TEST_F(CongestionDiagnosis, SeesNoLoopInStallsThatMoveDataOrThatHungHostsExplain) {
  stage_loop(0.3);
  EXPECT_EQ(fabric.roots(), (Names{"spine0/2 unknown", "spine1/1 unknown"}));

  stage_loop(0);
  fabric.load("leaf0/3", 0, 1);
  fabric.load("leaf1/3", 0, 1);
  EXPECT_EQ(fabric.roots(), (Names{"leaf0/3 slow_receiver", "leaf1/3 slow_receiver"}));
}

TEST_F(CongestionDiagnosis, SeesNoLoopInALinksTwoDirections) {
  fabric.load("leaf0/1", 0, 1);
  fabric.load("spine0/1", 0, 1);
  EXPECT_EQ(fabric.roots(), (Names{"leaf0/1 unknown", "spine0/1 unknown"}));
}

TEST_F(CongestionDiagnosis, EndsOnARingThatStillMovesData) {
  Sketch ring;
  for (int node = 0; node < 5; ++node) {
    ring.link(fmt::format("ring{}", node), fmt::format("ring{}", (node + 1) % 5));
  }
  fabric = StagedRates(ring.topology());
  for (const char* port : {"ring0/1", "ring1/2", "ring2/2", "ring3/2", "ring4/2"}) {
    fabric.load(port, 0.4, 0.6);
  }
  const std::vector<Root> roots = diagnose(fabric.rates);
  ASSERT_EQ(roots.size(), 1);
  EXPECT_EQ(roots[0].cause, Cause::kUnknown);
  EXPECT_EQ(roots[0].victims.size(), 4);
}

TEST_F(CongestionDiagnosis, MakesOneUnknownRootOfStallsIntoASilentSwitch) {
  stage_slow_receiver();
  fabric.load("spine1/1", 0.3, 0.7);
  fabric.silence("leaf0");
  EXPECT_EQ(fabric.roots(), Names{"spine0/1 unknown"});
  EXPECT_EQ(fabric.victims("spine0/1"), (Names{"spine1/1", "leaf1/1"}));
  EXPECT_TRUE(fabric.advises("spine0/1", "leaf0, whose counters could not be read"));
}

TEST_F(CongestionDiagnosis, DoesNotGuessWhatIsBehindAStuckCounter) {
  fabric.stick("leaf0/3", 0.3);
  EXPECT_EQ(fabric.roots(), Names{});

  fabric.load("spine0/1", 0.3, 0.7);
  EXPECT_EQ(fabric.roots(), Names{"spine0/1 unknown"});
  EXPECT_TRUE(fabric.advises("spine0/1", "the waits of leaf0 port 3 cannot be measured"));
}

TEST_F(CongestionDiagnosis, FollowsAStallThroughAStuckCounterToARootInView) {
  stage_slow_receiver();
  fabric.stick("spine0/1", 0.3);
  EXPECT_EQ(fabric.roots(), Names{"leaf0/3 slow_receiver"});
  EXPECT_EQ(fabric.victims("leaf0/3"), (Names{"spine0/1?", "leaf1/1"}));
}

TEST_F(CongestionDiagnosis, OnlySuspectsAPortThatAdaptersWaitFor) {
  fabric.load("leaf0/1", 0.99);
  fabric.load(fabric.peer_of("leaf0/3"), 0.5);
  fabric.load(fabric.peer_of("leaf0/4"), 0.5);
  EXPECT_EQ(fabric.roots(), Names{});

  fabric.load(fabric.peer_of("leaf0/3"), 0.5, 0.5);
  EXPECT_EQ(fabric.roots(), Names{"leaf0/1 uneven_routing?"});
  fabric.stick(fabric.peer_of("leaf0/3"), 0.5);
  EXPECT_EQ(fabric.roots(), Names{"leaf0/1 uneven_routing?"});
  EXPECT_EQ(fabric.root("leaf0/1").lost_bytes_per_second, std::nullopt);
  EXPECT_EQ(fabric.root("leaf0/1").end_nodes.size(), 2);
  EXPECT_TRUE(fabric.advises("leaf0/1", "only suspected"));
}

TEST_F(CongestionDiagnosis, OnlySuspectsASlowReceiverOnASwitchWhoseTickIsUnknown) {
  fabric.load("leaf0/3", 0.3, 0.7).stall_share.reset();
  EXPECT_EQ(fabric.roots(), Names{"leaf0/3 slow_receiver?"});
}

TEST_F(CongestionDiagnosis, KeepsVictimsWithTheirRootByTheDirectionOfTravel) {
  stage_slow_receiver();
  // From leaf0 to leaf2. What comes down to leaf0 cannot be waiting for its uplink.
  fabric.load("leaf0/2", 0.8, 0.2);
  fabric.load("spine1/3", 0.8, 0.2);
  fabric.load("leaf2/3", 0.8, 0.2);
  fabric.load("leaf0/1", 0.99);
  EXPECT_EQ(fabric.roots(), (Names{"leaf0/3 slow_receiver", "leaf2/3 slow_receiver"}));
  EXPECT_EQ(fabric.victims("leaf0/3"), (Names{"spine0/1", "leaf1/1"}));
  EXPECT_EQ(fabric.victims("leaf2/3"), (Names{"spine1/3", "leaf0/2"}));
}

TEST_F(CongestionDiagnosis, SharesVictimsBetweenRootsOnOneSwitchByTheirRates) {
  fabric.load("leaf0/3", 0.2, 0.8);
  fabric.load("leaf0/4", 0.7, 0.3);
  fabric.load("spine0/1", 0.7, 0.3);
  fabric.load("spine1/1", 0.2, 0.8);
  EXPECT_EQ(fabric.victims("leaf0/3"), Names{"spine1/1"});
  EXPECT_EQ(fabric.victims("leaf0/4"), Names{"spine0/1"});
}

TEST_F(CongestionDiagnosis, SparesABusyNeighbourThatTheStalledFeedersCannotBeFilling) {
  stage_slow_receiver();
  fabric.load("leaf0/4", 0.99);
  fabric.load("spine1/1", 0.99);
  EXPECT_EQ(fabric.roots(), Names{"leaf0/3 slow_receiver"});
}

TEST_F(CongestionDiagnosis, SparesAFlowAtLineRateThatPassesARoot) {
  stage_full_downlink();
  fabric.load("leaf1/1", 0.8, 0.2);
  fabric.load("leaf2/1", 0.8, 0.2);
  for (const std::string& port : {fabric.peer_of("leaf3/3"), {"leaf3/1"}, {"spine0/2"}, {"leaf1/3"}}) {
    fabric.load(port, 1);
  }
  EXPECT_EQ(fabric.roots(), Names{"spine0/1 uneven_routing"});
}

TEST_F(CongestionDiagnosis, AdvisesOfVirtualLanesAndOfAWrongTickRule) {
  fabric.load("leaf0/3", 0.5, 2).tick_rule_wrong = true;
  Root root = fabric.root("leaf0/3");
  EXPECT_EQ(root.evidence.stall_share, 0.5);
  EXPECT_TRUE(fabric.advises("leaf0/3", "tick length is wrong"));

  root.evidence.virtual_lanes = 1;
  EXPECT_EQ(advice(*fabric.rates.topology, root).find("VL arbitration"), std::string::npos);
  root.evidence.virtual_lanes = 4;
  EXPECT_NE(advice(*fabric.rates.topology, root).find("VL arbitration"), std::string::npos);
}

TEST_F(CongestionDiagnosis, CrossesTheCoreOfAThreeTierTree) {
  fabric = StagedRates(Sketch::three_tiers(2).topology());
  const Names path{"aspine0/1", "core0.0/1", "bspine0/4", "bleaf2/1"};
  fabric.load("aleaf0/3", 0.3, 0.7);
  for (const std::string& port : path) {
    fabric.load(port, 0.3, 0.7);
  }
  EXPECT_EQ(fabric.roots(), Names{"aleaf0/3 slow_receiver"});
  EXPECT_EQ(fabric.victims("aleaf0/3"), path);
}

}  // namespace
}  // namespace ibscope::test
