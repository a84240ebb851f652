#include "detail_devices.h"
#include "fabric/counters/analysed_sweep.h"
#include "support/error.h"

namespace ibscope::test {
namespace {

using DetailsDevices = DetailDevices;

TEST_F(DetailsDevices, ARefusalCostsOneMadAndIsRemembered) {
  refused.insert({small::kLeft, kSlTransmit});
  start_details();
  next_run();
  EXPECT_EQ((asked[{small::kLeft, kSlTransmit}]), 1);

  clock.advance(std::chrono::hours(100));
  const Scrape seen = next_run();
  EXPECT_EQ((asked[{small::kLeft, kSlTransmit}]), 0);
  EXPECT_EQ(seen.count("port_sl_transmit_bytes_total"), 5 * 16);
  EXPECT_EQ(seen.count("port_sl_receive_bytes_total"), 8 * 16);
}

TEST_F(DetailsDevices, AnIgnoredProbeIsRepeatedOnlyMuchLater) {
  ignored = {{small::kLeft, kSlTransmit}, {small::kLeft, kSlReceive}, {small::kLeft, kFec}};
  start_details();
  EXPECT_EQ(next_run().count("port_vl_transmit_wait_ticks_total", at(kUplink)), 16);
  const size_t timeouts = mads.timeouts;
  EXPECT_EQ(timeouts, 3 * (mad_settings.retries + 1));
  for (int run = 0; run < 10; ++run) {
    next_run();
  }
  EXPECT_EQ(mads.timeouts, timeouts);

  ignored.clear();
  clock.advance(std::chrono::minutes(5));
  EXPECT_EQ(next_run().count("port_sl_transmit_bytes_total", at(kUplink)), 16);
}

TEST_F(DetailsDevices, APortThatIsRejectedDoesNotCostItsSwitch) {
  rejected_ports = {{small::kLeft, 1}, kUplink};
  start_details();
  const Scrape seen = next_run();
  EXPECT_EQ(seen.count("port_vl_transmit_wait_ticks_total", at({small::kLeft, 2})), 16);
  EXPECT_EQ(seen.count("port_vl_transmit_wait_ticks_total"), 6 * 16);
}

TEST_F(DetailsDevices, DriversThatAnswerAnythingAreNotBelieved) {
  fabric.node(small::kSelf).capabilities = {0x0200, 0};
  fabric.on_reply = [this](fake::Exchange& exchange) {
    answer(exchange);
    if (exchange.node->guid == small::kHostB && exchange.mad_class() == MadClass::kPerf) {
      exchange.reply_data()[1] = 0;
    }
  };
  start_details();
  const Scrape seen = next_run();
  EXPECT_EQ(seen.text().find(format_guid(small::kSelf)), std::string::npos);
  EXPECT_EQ(seen.text().find(format_guid(small::kHostB)), std::string::npos);
  EXPECT_EQ(seen.count("port_vl_transmit_wait_ticks_total"), 6 * 16);
}

TEST_F(DetailsDevices, ASubnetManagersNodeIsNotTheFirstToBeProbed) {
  fabric.port(kHost).runs_subnet_manager = true;
  for (const auto& [guid, node] : fabric.nodes()) {
    refused.insert({guid, kSlReceive});
  }
  start_details();
  next_run();
  const Scrape seen = next_run();
  EXPECT_EQ((asked[{small::kHostB, kSlReceive}]), 0);
  EXPECT_EQ(seen.count("port_sl_transmit_bytes_total", at(kHost)), 16);
}

TEST_F(DetailsDevices, NodesThatTheSweepMissedAreLeftAlone) {
  start_details();
  next_run();
  fabric.node(small::kRight).silent = true;
  const Scrape seen = next_run();
  EXPECT_EQ(mads.timeouts, 0);
  EXPECT_EQ(seen.count("port_transmit_discard_details_total"), 6 * 4);
}

TEST_F(DetailsDevices, AFailedSweepFailsOneRun) {
  start_details();
  next_run();
  publish<AnalysedSweep>(nullptr);
  EXPECT_THROW(collect("details"), Unavailable);
  EXPECT_GT(next_run().count("port_transmit_discard_details_total"), 0);
}

TEST_F(DetailsDevices, AStrangerAtALidLeavesNoTrace) {
  const PortId other{small::kHostC, 1};
  const LabelMap first_lane = at(kHost, {{"vl", "0"}});
  put<uint16_t>(kHost, kVlWait, 4, 100);
  put<uint16_t>(other, kVlWait, 4, 9000);
  start_details();
  next_run();

  swap_lids(fabric, kHost, other);
  EXPECT_EQ(next_run().value("port_vl_transmit_wait_ticks_total", first_lane), std::nullopt);
  EXPECT_EQ(early_runs_requested["topology"], 1);

  publish_topology();
  EXPECT_EQ(next_run().value("port_vl_transmit_wait_ticks_total", first_lane), 100);
}

TEST_F(DetailsDevices, WithoutSmpsAllButFecIsRead) {
  const std::shared_ptr<const Topology> topology = publish_topology();
  restart();
  mad_settings.allow_smps = false;
  publish(std::make_shared<const AnalysedTopology>(topology));
  start(collectors::details_collector());
  const Scrape seen = next_run();
  EXPECT_EQ(mads.smps, 0);
  EXPECT_EQ(seen.count("port_sl_receive_bytes_total"), 8 * 16);
  EXPECT_EQ(seen.count("port_sync_header_errors_total"), 0);
}

TEST_F(DetailsDevices, GroupsThatAreTurnedOffSendNothing) {
  start_details({{"collector.details.sl-data", "false"},
                 {"collector.details.fec", "false"},
                 {"collector.details.errors", "false"}});
  EXPECT_EQ(next_run().count("port_vl_transmit_wait_ticks_total"), 8 * 16);
  EXPECT_EQ(mads.perf_gets, 8);
}

TEST(DetailsOfALargeFabric, RunsThatAreCutShortTakeTurns) {
  Rig rig;
  fake::build_fat_tree(rig.fabric, 1);
  rig.fabric.on_reply = [](fake::Exchange& exchange) { exchange.set_status(0); };
  rig.mad_settings.mads_per_second = 70;
  const std::shared_ptr<const Topology> topology = rig.publish_topology();
  rig.start(collectors::details_collector(), {{"collector.details.errors", "false"},
                                              {"collector.details.vl-wait", "false"},
                                              {"collector.details.fec", "false"}});

  std::set<size_t> ever_read;
  for (int run = 0; run < 3; ++run) {
    publish_sweep(rig);
    const collectors::Collected collected = rig.collect("details");
    EXPECT_NE(collected.failure.find("--collector.details.timeout"), std::string::npos);
    const metrics::Column& column = collected.snapshot.families().at(0).columns.at(0);
    for (size_t port = 0; port < topology->ports().size(); ++port) {
      if (column.value_at(port)) {
        ever_read.insert(port);
      }
    }
  }
  EXPECT_EQ(ever_read.size(), 2400);
}

}  // namespace
}  // namespace ibscope::test
