#include "collectors/sm/collector.h"

#include <gtest/gtest.h>

#include "tests/support/files.h"
#include "tests/support/published_sweep.h"

namespace ibscope::test {
namespace {

// A master on a host, and a standby on a switch.
class SubnetManagers : public ::testing::Test, public Rig {
 protected:
  static constexpr PortId kOnHost{small::kHostB, 1};
  static constexpr PortId kOnSwitch{small::kRight, 0};
  static constexpr uint8_t kStandby = 2;
  static constexpr uint8_t kMaster = 3;

  SubnetManagers() {
    small::build(fabric);
    run_manager(kOnHost, kMaster);
    run_manager(kOnSwitch, kStandby);
    fabric.on_reply = [this](fake::Exchange& exchange) { answer(exchange); };
    publish_topology();
    start(collectors::sm_collector());
  }

  void run_manager(PortId port, uint8_t state) {
    fabric.port(port).runs_subnet_manager = true;
    states[port] = state;
    if (state == kMaster) {
      master_lid = fabric.port(port).lid;
    }
  }

  void stop_manager(PortId port) {
    fabric.port(port).runs_subnet_manager = false;
    states.erase(port);
  }

  Scrape next_run() {
    clock.advance(std::chrono::seconds(30));
    return scrape("sm");
  }

  void expect_masters_unknown() {
    const collectors::Collected collected = collect("sm");
    const Scrape seen(collected.snapshot);
    EXPECT_NE(collected.failure, "");
    EXPECT_EQ(seen.count("sm_masters"), 0);
    EXPECT_EQ(seen.count("sm_up", at(kOnHost)), 0);
    EXPECT_EQ(seen.value("sm_up", at(kOnSwitch)), 1);
  }

  std::map<PortId, uint8_t> states;  // A manager that hangs has none.
  Lid master_lid = 0;

 private:
  void answer(fake::Exchange& exchange) {
    const PortId port{exchange.node->guid, exchange.arrival_port};
    const std::span<uint8_t> data = exchange.reply_data();
    if (exchange.attribute() == 0x15) {
      write_be(data, 18, master_lid);
    } else if (exchange.attribute() == 0x20) {
      exchange.lost = !states.contains(port);
      exchange.set_status(0);
      write_be(data, 0, exchange.node->port_guid(port.number));
      write_be<uint64_t>(data, 8, 0x5EC4E75EC4E7);
      write_be<uint32_t>(data, 16, port == kOnHost ? 4'000'000'000 : 12);
      data[20] = static_cast<uint8_t>((port == kOnHost ? 0xE0 : 0x10) | (exchange.lost ? 0 : states[port]));
    }
  }
};

TEST_F(SubnetManagers, EachIsDescribed) {
  const Scrape seen = next_run();
  EXPECT_EQ(seen.value("sm_masters"), 1);
  EXPECT_EQ(seen.value("sm_info", at(kOnHost, {{"port_guid", "0x0000000000000201"}, {"lid", "2"}})), 1);
  EXPECT_EQ(seen.value("sm_state", at(kOnHost, {{"state", "master"}})), 1);
  EXPECT_EQ(seen.value("sm_state", at(kOnSwitch, {{"state", "standby"}})), 1);
  EXPECT_EQ(seen.value("sm_priority", at(kOnHost)), 14);
  EXPECT_EQ(seen.exact("sm_activity_total", at(kOnHost)), "4000000000");
  expect_golden("sm.prom", seen.text());
}

TEST_F(SubnetManagers, AFailoverIsCountedOnceAcrossTheGap) {
  next_run();
  stop_manager(kOnHost);
  const Scrape gap = next_run();
  EXPECT_EQ(gap.value("sm_masters"), 0);
  EXPECT_EQ(gap.value("sm_master_changes_total"), 0);
  EXPECT_EQ(mads.timeouts, 0);

  run_manager(kOnSwitch, kMaster);
  publish_topology();
  next_run();
  const Scrape after = next_run();
  EXPECT_EQ(after.value("sm_masters"), 1);
  EXPECT_EQ(after.value("sm_master_changes_total"), 1);
  EXPECT_EQ(after.value("sm_up", at(kOnHost)), 0);
  EXPECT_EQ(after.count("sm_state", at(kOnHost)), 0);

  clock.advance(std::chrono::hours(24));
  EXPECT_EQ(next_run().count("sm_up"), 1);
}

TEST_F(SubnetManagers, AMasterThatHangsIsNoneAndItsReturnIsNoFailover) {
  next_run();
  states.erase(kOnHost);
  const Scrape hung = next_run();
  EXPECT_EQ(hung.value("sm_masters"), 0);
  EXPECT_EQ(hung.value("sm_up", at(kOnHost)), 0);

  run_manager(kOnHost, kMaster);
  const Scrape back = next_run();
  EXPECT_EQ(back.value("sm_masters"), 1);
  EXPECT_EQ(back.value("sm_master_changes_total"), 0);
}

TEST_F(SubnetManagers, ASecondMasterShowsBeforeTheNextWalk) {
  next_run();
  run_manager({small::kHostC, 1}, kMaster);
  const Scrape seen = next_run();
  EXPECT_EQ(seen.value("sm_masters"), 2);
  EXPECT_EQ(seen.value("sm_master_changes_total"), 0);
}

TEST_F(SubnetManagers, ADeadHostIsLeftAloneAndCountsAsDownOnceThatIsCertain) {
  fabric.node(small::kHostB).silent = true;
  publish_sweep(*this, false);
  expect_masters_unknown();

  publish_sweep(*this);
  const Scrape seen = next_run();
  EXPECT_EQ(seen.value("sm_masters"), 0);
  EXPECT_EQ(seen.value("sm_up", at(kOnHost)), 0);
  EXPECT_EQ(mads.timeouts, 0);
}

TEST_F(SubnetManagers, ANodeWithAnotherKeyIsNotCalledDeadAndIsSeldomAsked) {
  fabric.node(small::kHostB).m_key = 1;
  publish_sweep(*this);
  for (int run = 0; run < 40; ++run) {
    clock.advance(std::chrono::seconds(30));
    expect_masters_unknown();
  }
  EXPECT_LE(mads.timeouts, 8 * (mad_settings.retries + 1));
}

TEST_F(SubnetManagers, AStrangerAtTheLidIsNotTakenForTheManager) {
  swap_lids(fabric, kOnHost, {small::kHostC, 1});
  expect_masters_unknown();
  EXPECT_EQ(early_runs_requested["topology"], 1);
}

TEST_F(SubnetManagers, AReservedStateIsLeftOut) {
  states[kOnSwitch] = 9;
  const Scrape seen = next_run();
  EXPECT_EQ(seen.count("sm_state", at(kOnSwitch)), 0);
  EXPECT_EQ(seen.value("sm_priority", at(kOnSwitch)), 1);
}

}  // namespace
}  // namespace ibscope::test
