#include "fabric/counters/wait_seconds.h"

#include "tests/support/fabric_fixture.h"
#include "tests/support/files.h"

namespace ibscope::test {
namespace {

class WaitSecondsTest : public FabricFixture {
 protected:
  std::optional<double> seconds_at(PortId id) {
    return sweep().value("port_transmit_wait_seconds_total", at(id));
  }

  void retrain(const std::string& rate) { fabric.link(kTrunk, {kRight, 8}, parse_link_rate(rate).value()); }

  // A thousand million ticks come to as many seconds as one tick has nanoseconds.
  std::optional<double> nanoseconds_per_tick(PortId id, const std::string& rate) {
    restart_exporter();
    retrain(rate);
    fabric.port(id).clear_counters();
    fabric.port(id).count(Counter::kXmitWait, 1'000'000'000);
    return seconds_at(id);
  }
};

TEST_F(WaitSecondsTest, QuantumCountsEightBytesForThePortAtAnyWidth) {
  EXPECT_DOUBLE_EQ(nanoseconds_per_tick(kTrunk, "2xHDR").value(), 0.64);
  EXPECT_DOUBLE_EQ(nanoseconds_per_tick(kTrunk, "4xHDR").value(), 0.32);
  EXPECT_DOUBLE_EQ(nanoseconds_per_tick(kTrunk, "4xNDR").value(), 0.16);
  EXPECT_DOUBLE_EQ(nanoseconds_per_tick(kTrunk, "4xXDR").value(), 0.08);
}

TEST_F(WaitSecondsTest, OtherSwitchesCountForEachLane) {
  fabric.node(kLeft).tick = 31;
  EXPECT_DOUBLE_EQ(nanoseconds_per_tick(kTrunk, "4xQDR").value(), 32);
  EXPECT_NEAR(nanoseconds_per_tick(kTrunk, "4xFDR").value(), 18.8, 0.05);
  EXPECT_DOUBLE_EQ(nanoseconds_per_tick(kTrunk, "1xEDR").value(), 10.24);
  fabric.node(kLeft).tick = 7;
  fabric.node(kLeft).vendor_id = 0x1175;
  EXPECT_DOUBLE_EQ(nanoseconds_per_tick(kTrunk, "4xHDR").value(), 1.28);
}

TEST_F(WaitSecondsTest, ASwitchThatDoesNotSayGoesByItsDeviceIdOrHasNoSeconds) {
  fabric.node(kLeft).tick.reset();
  fabric.node(kLeft).device_id = 0xcf08;
  EXPECT_DOUBLE_EQ(nanoseconds_per_tick(kTrunk, "4xEDR").value(), 10.24);
  fabric.node(kLeft).device_id = 0x1234;
  EXPECT_EQ(nanoseconds_per_tick(kTrunk, "4xEDR"), std::nullopt);
  tick_overrides.switch_bytes = 25;
  EXPECT_DOUBLE_EQ(nanoseconds_per_tick(kTrunk, "4xEDR").value(), 2);
}

TEST_F(WaitSecondsTest, AnAdapterHasSecondsOnlyByFlag) {
  EXPECT_EQ(nanoseconds_per_tick(kHostB, "4xHDR"), std::nullopt);
  tick_overrides.adapter_bytes = 8;
  EXPECT_DOUBLE_EQ(nanoseconds_per_tick(kHostB, "4xHDR").value(), 0.32);
}

TEST_F(WaitSecondsTest, TickIsAskedOnceForEachRateAndNeverOfASubnetManagersSwitch) {
  fabric.port({kRight, 0}).runs_subnet_manager = true;
  retrain("4xEDR");
  std::vector<Guid> asked;
  fabric.on_request = [&](fake::Exchange& exchange) {
    if (exchange.attribute() == perf_attribute::kPortSamplesControl) {
      asked.push_back(exchange.node->guid);
    }
  };
  sweep();
  EXPECT_EQ(seconds_at(kToHostC), 0);
  EXPECT_EQ(asked, std::vector<Guid>(2, kLeft));
}

TEST_F(WaitSecondsTest, ALinkThatRetrainsMakesNoJumpEvenOverARestart) {
  const TempDir dir;
  state_path = dir.path("state");
  EXPECT_DOUBLE_EQ(nanoseconds_per_tick(kTrunk, "4xHDR").value(), 0.32);
  retrain("1xHDR");
  walk();
  EXPECT_DOUBLE_EQ(seconds_at(kTrunk).value(), 0.32);
  fabric.port(kTrunk).count(Counter::kXmitWait, 1'000'000'000);
  EXPECT_DOUBLE_EQ(seconds_at(kTrunk).value(), 0.32 + 1.28);
  restart_exporter();
  EXPECT_DOUBLE_EQ(seconds_at(kTrunk).value(), 0.32 + 1.28);
  fabric.port(kTrunk).clear_counters();
  EXPECT_EQ(seconds_at(kTrunk), 0);
}

TEST_F(WaitSecondsTest, NorDoesALinkThatRetrainsDuringARestart) {
  const TempDir dir;
  state_path = dir.path("state");
  EXPECT_DOUBLE_EQ(nanoseconds_per_tick(kTrunk, "4xHDR").value(), 0.32);
  retrain("1xHDR");
  for (int repeat = 0; repeat < 2; ++repeat) {
    restart_exporter();
    EXPECT_DOUBLE_EQ(seconds_at(kTrunk).value(), 0.32);
  }
}

TEST_F(WaitSecondsTest, AStuckCounterIsFlaggedAndHasNoSeconds) {
  fabric.node(kLeft).capabilities = fake::kNarrowErrors;
  fabric.port(kTrunk).count(Counter::kXmitWait, uint64_t{1} << 40);
  for (int repeat = 0; repeat < 2; ++repeat) {
    const Scrape stuck = sweep();
    EXPECT_EQ(stuck.exact("port_transmit_wait_ticks_total", at(kTrunk)), "4294967295");
    EXPECT_EQ(stuck.value("port_reading_saturated", counter_at(kTrunk, "port_xmit_wait")), 1);
    EXPECT_EQ(stuck.count("port_reading_saturated"), 1U);
    EXPECT_EQ(stuck.count("port_transmit_wait_seconds_total", at(kTrunk)), 0U);
  }
  fabric.port(kTrunk).clear_counters();
  const Scrape freed = sweep();
  EXPECT_EQ(freed.count("port_reading_saturated"), 0U);
  EXPECT_NEAR(freed.value("port_transmit_wait_seconds_total", at(kTrunk)).value(), 1.374, 0.001);
}

}  // namespace
}  // namespace ibscope::test
