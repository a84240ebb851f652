// Links that change between walks. No test here walks again unless it says so.

#include "collectors/links/collector.h"
#include "fabric/links/link_readings.h"
#include "tests/support/fabric_fixture.h"
#include "tests/support/log_capture.h"

namespace ibscope::test {
namespace {

class LinkWatchTest : public FabricFixture {
 protected:
  static constexpr PortId kSpare{kLeft, 7};
  static constexpr PortId kSpareFar{kRight, 7};

  explicit LinkWatchTest(bool build_small = true) : FabricFixture(build_small) {
    if (build_small) {
      fabric.link(kSpare, kSpareFar);
    }
  }

  // Every link but `idle_link` carries packets. Then comes a sweep, and the queries after it.
  std::string pass(std::optional<PortId> idle_link = {}) {
    for (auto& [guid, node] : fabric.nodes()) {
      for (size_t number = 1; busy && number < node.ports.size(); ++number) {
        fake::Port& port = node.ports[number];
        if (port.peer && port.peer != idle_link && PortId{guid, static_cast<uint8_t>(number)} != idle_link) {
          port.count(Counter::kRcvPackets, 10);
        }
      }
    }
    try_sweep();
    if (!std::exchange(watching_, true)) {
      start(collectors::links_collector());
    }
    return collect("links").failure;
  }
  void pull(PortId end) {
    fabric.port(fabric.port(end).peer.value()).count(Counter::kLinkDowned, 1);
    fabric.port(end).count(Counter::kLinkDowned, 1);
    fabric.unlink(end);
  }
  std::optional<double> up(PortId id) { return served("topology").value("port_up", at(id)); }
  Topology topology() { return *result<AnalysedTopology>()->topology; }
  Port known(PortId id) {
    const Topology now = topology();
    return now.ports().at(now.find_port(id).value());
  }
  // Walks, and expects that to find what was known already.
  void expect_a_walk_to_agree() {
    const Topology before = topology();
    walk();
    const Topology after = topology();
    for (const Port& port : after.ports()) {
      EXPECT_EQ(port, before.ports().at(before.find_port(port.id).value())) << to_string(port.id);
    }
    EXPECT_EQ(after.nodes(), before.nodes());
  }

  bool busy = true;
  LogCapture logged;

 private:
  bool watching_ = false;
};

TEST_F(LinkWatchTest, ABusyFabricCostsNoSmp) {
  for (int repeat = 0; repeat < 5; ++repeat) {
    EXPECT_EQ(pass(), "");
  }
  EXPECT_EQ(mads.smps, 0U);
}

TEST_F(LinkWatchTest, APulledCableShowsAfterOneSweepAndItsReturnAtTheNewRateAfterOneMore) {
  pass();
  pull(kSpare);
  pass();
  EXPECT_EQ(up(kSpare), 0);
  EXPECT_EQ(up(kSpareFar), 0);
  EXPECT_EQ(served("topology").value("topology_link_changes_total"), 1);
  expect_a_walk_to_agree();

  const int walks_asked_for = early_runs_requested["topology"];
  fabric.link(kSpare, kSpareFar, {Speed::kHdr, 1});
  pass();
  EXPECT_EQ(up(kSpareFar), 1);
  EXPECT_EQ(known(kSpare).peer, kSpareFar);
  EXPECT_EQ(known(kSpareFar).rate, (LinkRate{Speed::kHdr, 1}));
  EXPECT_GT(early_runs_requested["topology"], walks_asked_for);
}

TEST_F(LinkWatchTest, ALinkThatRetrainsNarrowerShowsItsNewRate) {
  pass();
  pull(kSpare);
  fabric.link(kSpare, kSpareFar, {Speed::kHdr, 2});
  pass();
  EXPECT_EQ(known(kSpareFar).rate, (LinkRate{Speed::kHdr, 2}));
}

TEST_F(LinkWatchTest, Fdr10IsNotTakenForQdr) {
  fabric.link(kSpare, kSpareFar, {Speed::kFdr10, 4});
  pass();
  pass(kSpare);
  EXPECT_GT(mads.smps, 0U);
  EXPECT_EQ(known(kSpare).rate, (LinkRate{Speed::kFdr10, 4}));
}

TEST_F(LinkWatchTest, AHostThatIsSwitchedOffLeavesAndIsReadAgainOnItsReturn) {
  pass();
  fabric.unlink(kHostC);
  pass();
  EXPECT_EQ(up(kToHostC), 0);
  expect_a_walk_to_agree();
  fabric.link(kHostC, kToHostC);
  pass();
  EXPECT_EQ(up(kHostC), 1);
  EXPECT_EQ(sweep().count("port_transmit_bytes_total", at(kHostC)), 1U);
}

TEST_F(LinkWatchTest, ADeadSwitchTakesItsHostsWithIt) {
  pass();
  fabric.node(kRight).silent = fabric.node(kHostC.guid).silent = true;
  fabric.unlink(kSpare);
  fabric.unlink(kTrunk);
  EXPECT_EQ(pass(), "");
  EXPECT_EQ(up(kTrunk), 0);
  EXPECT_EQ(up(kHostC), std::nullopt);
  expect_a_walk_to_agree();
}

TEST_F(LinkWatchTest, ALinkThatCountsNoLinkDownShowsWithinTwoSweeps) {
  pass();
  pass();
  fabric.port(kSpare).count(Counter::kRcvPackets, 1);
  fabric.unlink(kSpare);
  pass();
  pass();
  EXPECT_EQ(up(kSpare), 0);
}

TEST_F(LinkWatchTest, ALinkWhoseCounterIsStuckIsAskedAboutAtEachSweep) {
  fabric.node(kLeft).capabilities = fabric.node(kRight).capabilities = fake::kNarrowErrors;
  fabric.port(kSpare).count(Counter::kLinkDowned, 255);
  fabric.port(kSpareFar).count(Counter::kLinkDowned, 255);
  pass();
  pull(kSpare);
  fabric.link(kSpare, kSpareFar, {Speed::kHdr, 1});
  pass();
  EXPECT_EQ(known(kSpare).rate, (LinkRate{Speed::kHdr, 1}));
}

TEST_F(LinkWatchTest, ALinkIsFollowedFromInitToActive) {
  fabric.port(kSpare).state_when_linked = fabric.port(kSpareFar).state_when_linked = PortState::kInit;
  pass();
  EXPECT_EQ(up(kSpare), 0);
  fabric.port(kSpare).state_when_linked = fabric.port(kSpareFar).state_when_linked = PortState::kActive;
  pass();
  EXPECT_EQ(up(kSpareFar), 1);
}

TEST_F(LinkWatchTest, ANewCableShowsWithinTwoSweepsAndItsFarEndAfterTheWalkThatItAsksFor) {
  pass();
  fabric.link({kLeft, 3}, {kRight, 4});
  pass();
  pass();
  for (const PortId end : {PortId{kLeft, 3}, PortId{kRight, 4}}) {
    EXPECT_EQ(up(end), 1);
    EXPECT_TRUE(known(end).awaits_walk);
  }
  EXPECT_GT(early_runs_requested["topology"], 0);
  walk();
  EXPECT_FALSE(known({kLeft, 3}).awaits_walk);
  EXPECT_EQ(known({kLeft, 3}).peer, (PortId{kRight, 4}));
}

TEST_F(LinkWatchTest, UnlinkedPortsAreReadOnlyOnceIdleLinksWake) {
  size_t reads_of_free_ports = 0;
  fabric.on_request = [&](fake::Exchange& exchange) {
    reads_of_free_ports += exchange.attribute() == perf_attribute::kPortCountersExtended &&
                                   exchange.node->guid == kLeft && exchange.port_select() == 3
                               ? 1
                               : 0;
  };
  for (int repeat = 0; repeat < 10; ++repeat) {
    pass(kSpare);
  }
  EXPECT_LE(reads_of_free_ports, 2U);
  fabric.link({kLeft, 3}, {kRight, 4});
  pass();
  pass();
  EXPECT_EQ(up({kLeft, 3}), 1);
}

TEST_F(LinkWatchTest, ACableThatMovesDoesNotBringItsOldFarEndUp) {
  pass();
  pull(kSpare);
  pass();
  fabric.link(kSpare, {kRight, 5});
  pass();
  EXPECT_EQ(up(kSpare), 1);
  EXPECT_EQ(known(kSpare).peer, std::nullopt);
  EXPECT_EQ(up(kSpareFar), 0);
}

TEST_F(LinkWatchTest, AChangeDuringAWalkShowsAtOnceAndTheWalkDoesNotUndoIt) {
  pass();
  fabric.on_walk = [this](RawTopology&) {
    pull(kSpare);
    pass();
    EXPECT_EQ(up(kSpare), 0);
  };
  walk();
  EXPECT_EQ(up(kSpare), 0);
}

TEST_F(LinkWatchTest, WhatAnotherSwitchSaysAtTheLidIsNotBelieved) {
  fabric.add_switch(0x9000, "stranger", 8);
  pass();
  fabric.on_request = [this](fake::Exchange& exchange) {
    if (exchange.mad_class() == MadClass::kSubnet) {
      exchange.node = &fabric.node(0x9000);
    }
  };
  pass(kSpare);
  EXPECT_GT(mads.smps, 0U);
  EXPECT_EQ(up(kSpare), 1);
}

TEST_F(LinkWatchTest, ASuspectThatGetsNoAnswerFailsTheRunIsAskedSeldomAndIsNotForgotten) {
  pass();
  const std::optional<TimePoint> confirmed = result<LinkReadings>()->confirmed;
  fabric.on_request = [](fake::Exchange& exchange) {
    exchange.lost = exchange.attribute() == smp_attribute::kPortInfo;
  };
  pull(kSpare);
  for (int repeat = 0; repeat < 60; ++repeat) {
    EXPECT_EQ(pass(), "1 link may have changed, and no PortInfo came for left port 7");
  }
  EXPECT_EQ(result<LinkReadings>()->confirmed, confirmed);
  EXPECT_LT(mads.timeouts, 10U * 3);
  fabric.on_request = nullptr;
  for (int repeat = 0; repeat < 60 && up(kSpare) == 1; ++repeat) {
    pass();
  }
  EXPECT_EQ(up(kSpare), 0);
  EXPECT_EQ(pass(), "");
}

TEST_F(LinkWatchTest, AWalkSettlesASuspectThatGetsNoAnswer) {
  pass();
  fabric.on_request = [](fake::Exchange& exchange) {
    exchange.lost = exchange.mad_class() == MadClass::kSubnet;
  };
  fabric.port(kSpare).count(Counter::kLinkDowned, 1);
  EXPECT_NE(pass(), "");
  walk();
  EXPECT_EQ(pass(), "");
}

TEST_F(LinkWatchTest, ALinkThatAWalkCaughtInAFlapIsAskedAboutAgain) {
  // These idle links would have their turns first.
  fabric.add_switch(0x10, "idle", 201);
  fabric.link({0x10, 201}, {kLeft, 3});
  for (uint8_t number = 1; number < 200; number += 2) {
    fabric.link({0x10, number}, {0x10, static_cast<uint8_t>(number + 1)});
  }
  busy = false;
  pass();
  pull(kSpare);
  pass();
  pass();
  fabric.link(kSpare, kSpareFar);
  walk();
  fabric.unlink(kSpare);
  pass();
  EXPECT_EQ(up(kSpare), 0);
}

TEST_F(LinkWatchTest, TheLinksOfASwitchThatGivesNoCountersAreNotConfirmed) {
  pass();
  const std::optional<TimePoint> confirmed = result<LinkReadings>()->confirmed;
  fabric.on_request = [](fake::Exchange& exchange) {
    exchange.lost = exchange.node->guid == kRight && exchange.mad_class() == MadClass::kPerf;
  };
  pass();
  pass();
  EXPECT_EQ(result<LinkReadings>()->confirmed, confirmed);
}

TEST_F(LinkWatchTest, ASwitchThatGivesItsExtendedSpeedsOnlyOnRequestIsAskedForThem) {
  fabric.on_reply = [](fake::Exchange& exchange) {
    if (exchange.mad_class() == MadClass::kSubnet && exchange.attribute() == smp_attribute::kPortInfo &&
        exchange.modifier() >> 31 == 0) {
      exchange.reply_data()[62] = 0;
    }
  };
  pass();
  pass(kSpare);
  EXPECT_GT(mads.smps, 0U);
  EXPECT_EQ(known(kSpare).rate, (LinkRate{Speed::kHdr, 4}));
}

class SlowLinkWatchTest : public LinkWatchTest {
 protected:
  static constexpr PortId kUplink{0x3000000 + 399, 40};

  SlowLinkWatchTest() : LinkWatchTest(false) { fake::build_fat_tree(fabric, 20); }
};

TEST_F(SlowLinkWatchTest, At48000PortsAPulledCableCostsAHandfulOfSmps) {
  pass();
  pass();
  pull(kUplink);
  pass();
  EXPECT_EQ(up(kUplink), 0);
  EXPECT_LE(mads.smps, 5U);
}

TEST_F(SlowLinkWatchTest, AnIdleLinkThatCountsNoLinkDownIsFoundOnceTheSubnetManagerHasSwept) {
  busy = false;
  pass();
  pass();
  const size_t smps = mads.smps;
  pass();
  EXPECT_LE(mads.smps - smps, 2U * 32) << "an idle fabric is asked about a few links in turn";
  fabric.unlink(kUplink);
  busy = true;
  pass();
  EXPECT_EQ(up(kUplink), 0);
}

}  // namespace
}  // namespace ibscope::test
