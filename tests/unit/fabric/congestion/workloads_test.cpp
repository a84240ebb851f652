#include <gtest/gtest.h>

#include "fabric/bursts/burst_report.h"
#include "fabric/congestion/diagnosis.h"
#include "staged_rates.h"

namespace ibscope::test {
namespace {

// The means that collectives, pauses and checkpoints leave in the counters.
class WorkloadDiagnosis : public testing::Test {
 protected:
  using Names = StagedRates::Names;

  void narrow(const std::string& node, uint8_t number) {
    for (Port* end : {&sketch.port(sketch.id(node, number)), &sketch.peer(sketch.id(node, number))}) {
      end->rate->lanes = 1;
    }
    fabric = StagedRates(sketch.topology());
  }
  std::string host(int leaf, int number) const {
    return fabric.peer_of(fmt::format("leaf{}/{}", leaf, number));
  }
  void load_hosts(int leaf, double utilisation, double stall) {
    for (int number = 3; number <= 6; ++number) {
      fabric.load(host(leaf, number), utilisation, stall);
    }
  }
  Names held_senders(const std::string& root) const {
    Names names;
    for (const HeldSender& sender : fabric.root(root).held_senders) {
      names.insert(fabric.name_of(sender.port));
    }
    return names;
  }
  // One feeder, and two exits that each could be what it waits for.
  void stage_two_equal_exits() {
    fabric.load("leaf2/1", 0.1, 0.1);
    fabric.load("leaf3/1", 0.3);
    fabric.load("spine0/1", 0.2);
    fabric.load("spine0/2", 0.2);
  }

  Sketch sketch = four_leaves();
  StagedRates fabric{sketch.topology()};
};

TEST_F(WorkloadDiagnosis, FindsANarrowLinkThatIsFullHalfOfTheTime) {
  narrow("leaf0", 1);
  fabric.load("spine0/1", 0.52);
  fabric.load("spine0/3", 0.15);
  fabric.load("leaf1/1", 0.13, 0.36);
  EXPECT_EQ(fabric.roots(), Names{"spine0/1 degraded_link"});
  EXPECT_TRUE(fabric.root("spine0/1").intermittent);
  EXPECT_EQ(fabric.victims("spine0/1"), Names{"leaf1/1"});

  fabric.load("spine0/1", 0.99);
  EXPECT_FALSE(fabric.root("spine0/1").intermittent);
}

TEST_F(WorkloadDiagnosis, BlamesNoExitThatHadTooLittleToDo) {
  fabric.load("spine0/1", 0.2);
  fabric.load("leaf1/1", 0.2, 0.6);
  EXPECT_EQ(fabric.roots(), Names{"leaf1/1 unknown"});
}

TEST_F(WorkloadDiagnosis, JudgesSiblingsAndReceiversByTheTimeInWhichTheRootHasPackets) {
  fabric.load("spine0/1", 0.4);
  fabric.load("leaf1/1", 0.2, 0.2);
  fabric.load("leaf2/1", 0.2, 0.2);
  EXPECT_EQ(fabric.roots(), Names{"spine0/1 uneven_routing"});
  EXPECT_TRUE(fabric.advises("spine0/1", "is full in bursts (40% on average)"));
  fabric.load("spine1/1", 0.38);
  EXPECT_EQ(fabric.roots(), Names{"spine0/1 oversubscribed"});

  fabric = StagedRates(sketch.topology());
  fabric.load("spine0/1", 0.1, 0.1);
  fabric.load("leaf0/3", 0.2);
  EXPECT_EQ(fabric.roots(), Names{"leaf0/3 receiver_link_full"});
  fabric.load("leaf0/3", 0.16, 0.04);
  EXPECT_EQ(fabric.roots(), Names{"leaf0/3 slow_receiver"});
}

TEST_F(WorkloadDiagnosis, NamesEachOfSeveralFullExitsAndSharesOutTheirFeeders) {
  fabric.load("leaf0/3", 0.99);
  fabric.load("leaf0/4", 0.98);
  fabric.load("spine0/1", 0.7, 0.3);
  fabric.load("spine1/1", 0.7, 0.3);
  EXPECT_EQ(fabric.roots(), (Names{"leaf0/3 receiver_link_full", "leaf0/4 receiver_link_full"}));
  EXPECT_EQ(fabric.victims("leaf0/3").size(), 1);
  EXPECT_EQ(fabric.victims("leaf0/4").size(), 1);
}

TEST_F(WorkloadDiagnosis, GivesARootWithoutVictimsTheSendersOfItsNeighbour) {
  fabric.load("leaf0/3", 0.5);
  fabric.load("leaf0/4", 0.495);
  fabric.load("spine0/1", 0.7, 0.3);
  fabric.load("leaf1/1", 0.7, 0.3);
  fabric.load(host(1, 3), 0.7, 0.3);
  EXPECT_EQ(fabric.victims("leaf0/4"), Names{});
  EXPECT_EQ(fabric.root("leaf0/4").senders(*fabric.rates.topology),
            std::vector{fabric.node_behind("leaf1/3")});
}

TEST_F(WorkloadDiagnosis, ConfirmsAllUplinksOfACrowdedLargeLeaf) {
  Sketch large;
  large.add_pod("", 2, 16, 32);
  fabric = StagedRates(large.topology());
  for (int number = 1; number <= 48; ++number) {
    const std::string port = fmt::format("leaf0/{}", number);
    if (number <= 16) {
      fabric.load(port, 0.98 + 0.001 * number);
    } else {
      fabric.load(fabric.peer_of(port), 0.5, 0.3).stall_share = 0.3;
    }
  }
  const std::vector<Root> roots = diagnose(fabric.rates);
  EXPECT_EQ(roots.size(), 16);
  for (const Root& root : roots) {
    EXPECT_EQ(root.cause, Cause::kOversubscribed);
    EXPECT_FALSE(root.suspected);
    EXPECT_FALSE(root.senders(*fabric.rates.topology).empty());
  }
}

TEST_F(WorkloadDiagnosis, FindsAFullExitAmongThirtyWellUsedOnes) {
  Sketch large;
  large.add_pod("", 32, 2, 2);
  fabric = StagedRates(large.topology());
  for (int leaf = 0; leaf < 32; ++leaf) {
    fabric.load(fmt::format("spine0/{}", leaf + 1), 0.6 + 0.004 * leaf);
    fabric.load(fmt::format("leaf{}/1", leaf), 0.6 + 0.004 * leaf);
  }
  fabric.load("spine0/1", 0.99);
  fabric.load("leaf1/1", 0.5, 0.2);
  EXPECT_EQ(fabric.roots(), Names{"spine0/1 uneven_routing"});
}

TEST_F(WorkloadDiagnosis, FindsARootThatIsAlsoAVictim) {
  fabric.load("leaf0/3", 0.5, 0.2);
  fabric.load("leaf0/4", 0.39);
  fabric.load("spine0/1", 0.89, 0.11);
  for (const char* feeder : {"leaf1/1", "leaf2/1", "leaf3/1"}) {
    fabric.load(feeder, 0.26, 0.74);
  }
  EXPECT_EQ(fabric.roots(), (Names{"spine0/1 uneven_routing", "leaf0/3 slow_receiver"}));
  EXPECT_EQ(fabric.victims("leaf0/3").count("spine0/1"), 1);
  EXPECT_FALSE(fabric.victims("spine0/1").empty());
}

TEST_F(WorkloadDiagnosis, SeesNoLoopInPortsThatWaitOnlyNowAndThen) {
  for (const char* port : {"leaf0/1", "spine0/2", "leaf1/2", "spine1/1"}) {
    fabric.load(port, 0.01, 0.14);
  }
  EXPECT_EQ(fabric.roots(), (Names{"spine0/2 unknown", "spine1/1 unknown"}));
}

TEST_F(WorkloadDiagnosis, CallsItIncastWhereWritersMeetAboveAnEquallyFullHostLink) {
  fabric.load("leaf1/1", 0.5, 0.5);
  fabric.load("leaf2/1", 0.5, 0.5);
  fabric.load("spine0/1", 0.99);
  fabric.load("leaf0/3", 0.99);
  EXPECT_EQ(fabric.roots(), Names{"spine0/1 receiver_link_full"});
  EXPECT_EQ(fabric.root("spine0/1").end_nodes, std::vector{fabric.node_behind("leaf0/3")});
  EXPECT_TRUE(
      fabric.advises("spine0/1", "from leaf0 port 3 can carry, and the senders meet at spine0 port 1"));

  // The host's traffic may now be that of the other spine.
  fabric.load("spine1/1", 0.99);
  fabric.load("leaf0/4", 0.5);
  fabric.load("leaf0/5", 0.5);
  EXPECT_EQ(fabric.roots(), Names{"spine0/1 oversubscribed"});
}

TEST_F(WorkloadDiagnosis, ConfirmsANarrowUplinkBehindWhichOneAdapterStandsOut) {
  narrow("leaf0", 1);
  load_hosts(1, 0.24, 0.008);
  fabric.load("leaf0/1", 0.97);
  fabric.load(host(0, 3), 0.24, 0.75);
  EXPECT_EQ(fabric.roots(), Names{"leaf0/1 degraded_link"});
  EXPECT_EQ(held_senders("leaf0/1"), Names{host(0, 3)});
  EXPECT_NEAR(fabric.root("leaf0/1").held_senders.at(0).share.value(), 0.75, 0.02);
  EXPECT_NEAR(fabric.root("leaf0/1").lost_bytes_per_second.value(), 0.75 * 25e9, 0.02 * 25e9);

  load_hosts(1, 0, 0);
  EXPECT_EQ(fabric.roots(), Names{"leaf0/1 degraded_link?"});
}

TEST(RootOrder, SuspectsWithAFaultOrAHeldSenderLeadThoseThatAreMerelyFull) {
  std::vector<Root> roots{
      {.port = 0, .cause = Cause::kOversubscribed, .suspected = true},
      {.port = 1, .cause = Cause::kOversubscribed, .suspected = true, .held_senders = {{.port = 9}}},
      {.port = 2, .cause = Cause::kDegradedLink, .suspected = true},
      {.port = 3, .cause = Cause::kOversubscribed, .suspected = true, .lost_bytes_per_second = 1e9}};
  sort_worst_first(roots);
  EXPECT_EQ((std::vector{roots[0].port, roots[1].port, roots[2].port, roots[3].port}),
            (std::vector<size_t>{3, 2, 1, 0}));
}

TEST_F(WorkloadDiagnosis, SuspectsNothingInABusyFabricThatHardlyWaits) {
  for (size_t port = 0; port < fabric.rates.ports.size(); ++port) {
    fabric.load(fabric.name_of(port), 0.91, 0.01);
  }
  EXPECT_EQ(fabric.roots(), Names{});
}

TEST_F(WorkloadDiagnosis, NamesOnlyTheSendersThatWait) {
  load_hosts(1, 0.3, 0.004);
  fabric.load("leaf0/3", 0.3, 0.7);
  fabric.load("spine0/1", 0.3, 0.7);
  fabric.load("leaf1/1", 0.3, 0.7);
  fabric.load(host(1, 4), 0.15, 0.85);
  fabric.load(host(1, 6), 0.15, 0.85);
  EXPECT_EQ(held_senders("leaf0/3"), (Names{host(1, 4), host(1, 6)}));
  for (const Victim& victim : fabric.root("leaf0/3").victims) {
    EXPECT_LE(victim.end_nodes.size(), 2);
  }
}

TEST_F(WorkloadDiagnosis, NamesNoSenderByATrickleOfTicks) {
  load_hosts(0, 0.5, 0.01);
  fabric.load("leaf0/3", 0.5, 0.1);
  EXPECT_EQ(held_senders("leaf0/3"), Names{});
}

TEST_F(WorkloadDiagnosis, OnlySuspectsOneOfTwoEqualExitsUntilAFastReadingTellsThemApart) {
  stage_two_equal_exits();
  EXPECT_EQ(fabric.roots(), Names{"spine0/1 uneven_routing?"});
  EXPECT_TRUE(fabric.advises("spine0/1", "spine0 port 2 would explain the stalls nearly as well"));

  const std::vector<BurstSuspect> suspects = diagnose_with_suspects(fabric.rates).suspects;
  ASSERT_EQ(suspects.size(), 1);
  const PortId feeder = sketch.id("leaf2", 1);
  EXPECT_EQ(suspects[0].feeders, std::vector{feeder});
  EXPECT_EQ(suspects[0].exits, (std::vector{sketch.id("spine0", 1), sketch.id("spine0", 2)}));

  const BurstReport report{.switches = {{.coincidences = {{feeder, suspects[0].exits[0], 0.3},
                                                          {feeder, suspects[0].exits[1], 0.98}}}}};
  const std::vector<Root> roots = diagnose(fabric.rates, {}, nullptr, &report);
  EXPECT_EQ(fabric.describe(roots), Names{"spine0/2 uneven_routing"});
  EXPECT_EQ(roots.at(0).evidence.utilisation_in_bursts, 0.98);
}

TEST_F(WorkloadDiagnosis, WatchesNoSwitchWithAPlainlyFullExit) {
  stage_two_equal_exits();
  fabric.load("spine0/2", 0.9);
  EXPECT_TRUE(diagnose_with_suspects(fabric.rates).suspects.empty());
}

TEST_F(WorkloadDiagnosis, OnlySuspectsAStallThatEndsAtALostReading) {
  fabric.load("spine0/1", 0.3, 0.7);
  fabric.load("leaf0/3", 0) = {};
  EXPECT_EQ(fabric.roots(), Names{"spine0/1 unknown?"});
}

}  // namespace
}  // namespace ibscope::test
