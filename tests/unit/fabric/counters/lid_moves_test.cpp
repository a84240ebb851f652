// A subnet manager gives one node's LID to another between walks.

#include "tests/support/fabric_fixture.h"
#include "tests/support/files.h"
#include "tests/support/log_capture.h"

namespace ibscope::test {
namespace {

using namespace std::chrono_literals;

class LidMovesTest : public FabricFixture {
 protected:
  LidMovesTest() { state_path = dir.path("state"); }

  // Host B goes down, and `taker` gets its LID.
  void give_lid_of_b_to(PortId taker) {
    fabric.unlink(kHostB);
    fabric.set_lid(taker, fabric.port(kHostB).lid);
  }
  void bring_b_back() {
    fabric.set_lid(kHostB, 50);
    fabric.link(kHostB, kToHostB);
    walk();
  }
  PortId add_newcomer() {
    fabric.link({fabric.add_adapter(0x400, "newcomer").guid, 1}, {kLeft, 3});
    return {0x400, 1};
  }
  static std::optional<double> symbol_errors(const Scrape& scrape, PortId id) {
    return scrape.value("port_errors_total", counter_at(id, "symbol_error"));
  }

  TempDir dir;
  LogCapture logged;
};

TEST_F(LidMovesTest, AnotherNodesErrorsAreNeitherPublishedNorKept) {
  fabric.port(kHostB).count(Counter::kXmitData, 1000);
  fabric.port(kHostC).count(Counter::kXmitData, 1100);
  fabric.port(kHostC).count(Counter::kSymbolError, 5000);
  sweep();
  give_lid_of_b_to(kHostC);
  EXPECT_EQ(symbol_errors(sweep(), kHostB), std::nullopt);
  bring_b_back();
  EXPECT_EQ(symbol_errors(sweep(), kHostB), 0);
  restart_exporter();
  const Scrape scrape = sweep();
  EXPECT_EQ(symbol_errors(scrape, kHostB), 0);
  EXPECT_EQ(symbol_errors(scrape, kHostC), 5000);
}

TEST_F(LidMovesTest, ARiseInErrorsIsEnoughToFindAnUnknownNodeOut) {
  sweep();
  const PortId newcomer = add_newcomer();
  fabric.port(newcomer).count(Counter::kSymbolError, 1);
  give_lid_of_b_to(newcomer);
  EXPECT_EQ(symbol_errors(sweep(), kHostB), std::nullopt);
}

TEST_F(LidMovesTest, SoIsALinkThatTheSwitchSawGoDown) {
  sweep();
  give_lid_of_b_to(add_newcomer());
  fabric.port(kToHostB).count(Counter::kLinkDowned, 1);
  EXPECT_EQ(symbol_errors(sweep(), kHostB), std::nullopt);
}

TEST_F(LidMovesTest, SoIsAnotherNodeFallingSilent) {
  fabric.port(kHostC).count(Counter::kXmitWait, 77);
  sweep();
  give_lid_of_b_to(kHostC);
  EXPECT_EQ(sweep().count("port_transmit_wait_ticks_total", at(kHostB)), 0U);
  bring_b_back();
  EXPECT_EQ(sweep().value("port_transmit_wait_ticks_total", at(kHostB)), 0);
}

TEST_F(LidMovesTest, AMoveBetweenTheWalkAndTheFirstSweepIsFoundOut) {
  walk();
  const PortId newcomer = add_newcomer();
  fabric.port(newcomer).count(Counter::kSymbolError, 5000);
  give_lid_of_b_to(newcomer);
  EXPECT_EQ(symbol_errors(sweep(), kHostB), std::nullopt);
}

TEST_F(LidMovesTest, TheClearerNeitherKeepsNorClearsAnotherNodesErrors) {
  mad_settings.allow_clears = true;
  // A wait counter that has just been stuck is visited many times a second, and confirmed only once a second.
  fabric.port(kHostB).count(Counter::kXmitWait, UINT32_MAX);
  sweep();
  idle("perf", 100ms);
  const PortId newcomer = add_newcomer();
  fabric.port(newcomer).count(Counter::kSymbolError, 40000);
  give_lid_of_b_to(newcomer);
  const size_t gets = mads.perf_gets;
  idle("perf", 800ms);
  ASSERT_GT(mads.perf_gets, gets) << "the port was not visited";
  EXPECT_EQ(fabric.port(newcomer).narrow.at(static_cast<size_t>(Counter::kSymbolError)), 40000U);
  bring_b_back();
  EXPECT_EQ(symbol_errors(sweep(), kHostB), 0);
}

TEST_F(LidMovesTest, AHostThatIsSwitchedOffCostsNoCountersOnAFabricThatIgnoresSmps) {
  sweep();
  fabric.on_request = [](fake::Exchange& exchange) {
    exchange.lost = exchange.mad_class() == MadClass::kSubnet;
  };
  fabric.unlink(kHostB);
  EXPECT_EQ(sweep().count("port_transmit_bytes_total"), kLinkedPorts - 1);
}

TEST_F(LidMovesTest, ErrorsThatRiseCostOneSmpForTheNodeAndNoneOnceTheyStop) {
  sweep();
  const size_t gets = mads.perf_gets;
  sweep();
  const size_t gets_in_a_sweep = mads.perf_gets - gets;
  fabric.port(kTrunk).count(Counter::kRcvErrors, 1);
  fabric.port(kToHostB).count(Counter::kXmitDiscards, 1);
  sweep();
  sweep();
  EXPECT_EQ(mads.smps, 1U);
  EXPECT_EQ(mads.perf_gets - gets, 3 * gets_in_a_sweep);
}

TEST_F(LidMovesTest, ErrorsAreServedOnAFabricThatAnswersWalksAndNoOtherSmp) {
  fabric.on_request = [](fake::Exchange& exchange) {
    exchange.lost = exchange.mad_class() == MadClass::kSubnet;
  };
  for (int errors = 1; errors <= 20; ++errors) {
    fabric.port(kTrunk).count(Counter::kSymbolError, 1);
    EXPECT_EQ(symbol_errors(sweep(), kTrunk), errors);
  }
  EXPECT_LE(mads.smps, 2U * 3);
}

TEST_F(LidMovesTest, ANodeThatHasAnsweredSmpsMustGoOnDoingSoForItsErrorsToBeBelieved) {
  fabric.port(kHostB).count(Counter::kSymbolError, 1);
  sweep();
  const PortId newcomer = add_newcomer();
  fabric.node(newcomer.guid).m_key = 0x77;
  fabric.port(newcomer).count(Counter::kSymbolError, 5000);
  give_lid_of_b_to(newcomer);
  EXPECT_EQ(symbol_errors(sweep(), kHostB), std::nullopt);
}

TEST_F(LidMovesTest, AReadingInDoubtDoesNotStandInForASecondThatIsLost) {
  fabric.port(kHostC).count(Counter::kSymbolError, 7000);
  fabric.port(kHostC).count(Counter::kXmitData, uint64_t{1} << 50);
  sweep();
  bool confirmed = false;
  fabric.on_request = [&](fake::Exchange& exchange) {
    if (exchange.node->guid == kHostB.guid) {
      confirmed = confirmed || exchange.mad_class() == MadClass::kSubnet;
      exchange.lost = confirmed && exchange.mad_class() == MadClass::kPerf;
      exchange.node = confirmed ? exchange.node : &fabric.node(kHostC.guid);
    }
  };
  EXPECT_EQ(symbol_errors(sweep(), kHostB), std::nullopt);
  EXPECT_TRUE(confirmed);
}

}  // namespace
}  // namespace ibscope::test
