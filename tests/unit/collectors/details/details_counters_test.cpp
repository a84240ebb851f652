#include "detail_devices.h"
#include "tests/support/files.h"

namespace ibscope::test {
namespace {

using DetailsCounters = DetailDevices;

TEST_F(DetailsCounters, EachIsReadFromItsOwnPlace) {
  put<uint16_t>(kUplink, kDiscards, 4, 1);
  put<uint16_t>(kUplink, kDiscards, 10, 2);
  put<uint16_t>(kUplink, kReceiveErrors, 8, 3);
  put<uint16_t>(kUplink, kReceiveErrors, 14, 4);
  put<uint16_t>(kUplink, kVlWait, 34, 5);
  put<uint32_t>(kUplink, kSlTransmit, 8, 0xFFFFFFFE);
  put<uint32_t>(kUplink, kSlReceive, 64, 7);
  start_details();
  const Scrape seen = next_run();

  EXPECT_EQ(seen.value("port_transmit_discard_details_total", at(kUplink, {{"reason", "inactive"}})), 1);
  EXPECT_EQ(
      seen.value("port_transmit_discard_details_total", at(kUplink, {{"reason", "head_of_queue_lifetime"}})),
      2);
  EXPECT_EQ(seen.value("port_receive_error_details_total", at(kUplink, {{"reason", "buffer_overrun"}})), 3);
  EXPECT_EQ(seen.value("port_receive_error_details_total", at(kUplink, {{"reason", "looping"}})), 4);
  EXPECT_EQ(seen.value("port_vl_transmit_wait_ticks_total", at(kUplink, {{"vl", "15"}})), 5);
  EXPECT_EQ(seen.exact("port_sl_transmit_bytes_total", at(kUplink, {{"sl", "1"}})), "17179869176");
  EXPECT_EQ(seen.value("port_sl_receive_bytes_total", at(kUplink, {{"sl", "15"}})), 28);
  EXPECT_EQ(seen.value("port_sl_receive_bytes_total", at(kHost, {{"sl", "15"}})), 0);
  EXPECT_EQ(seen.count("port_detail_saturated"), 0);
}

TEST_F(DetailsCounters, FecFollowsEachPortsLayoutAndWidth) {
  fabric.link(kHost, {small::kLeft, 2}, {Speed::kHdr, 2});
  fec_modes[kHost] = 1;
  for (const PortId port : {kUplink, kHost}) {
    put<uint16_t>(port, kFec, 16, 1);
    put<uint16_t>(port, kFec, 18, 2);
    put<uint16_t>(port, kFec, 22, 3);
    put<uint32_t>(port, kFec, 48, 4);
    put<uint32_t>(port, kFec, 96, 5);
    put<uint32_t>(port, kFec, 140, 6);
    put<uint32_t>(port, kFec, 144, 7);
    put<uint32_t>(port, kFec, 148, 8);
  }
  start_details();
  const Scrape seen = next_run();

  EXPECT_EQ(seen.value("port_sync_header_errors_total", at(kUplink)), 1);
  EXPECT_EQ(seen.value("port_unknown_blocks_total", at(kHost)), 2);
  EXPECT_EQ(seen.value("port_lane_errors_total", at(kHost, {{"lane", "1"}})), 3);
  EXPECT_EQ(seen.value("port_lane_fec_corrected_blocks_total", at(kHost, {{"lane", "1"}})), 4);
  EXPECT_EQ(seen.value("port_lane_fec_uncorrectable_blocks_total", at(kHost, {{"lane", "1"}})), 5);
  EXPECT_EQ(seen.value("port_lane_fec_corrected_symbols_total", at(kUplink, {{"lane", "1"}})), 4);
  EXPECT_EQ(seen.value("port_fec_corrected_blocks_total", at(kUplink)), 6);
  EXPECT_EQ(seen.value("port_fec_uncorrectable_blocks_total", at(kUplink)), 7);
  EXPECT_EQ(seen.value("port_fec_corrected_symbols_total", at(kUplink)), 8);
  EXPECT_EQ(seen.count("port_lane_errors_total"), 2);
  EXPECT_EQ(seen.count("port_lane_fec_corrected_symbols_total", at(kUplink)), 4);
  EXPECT_EQ(seen.count("port_fec_corrected_blocks_total", at(kHost)), 0);
}

TEST_F(DetailsCounters, FecIsLeftOutWhereItsLayoutIsUnknownOrTheLinkHasNone) {
  fec_modes[kUplink] = 3;
  refused.insert({small::kHostB, kPortInfoExtended});
  fabric.link({small::kHostC, 1}, {small::kRight, 1}, {Speed::kQdr, 4});
  start_details();
  const Scrape seen = next_run();

  for (const PortId port : {kUplink, kHost, PortId{small::kHostC, 1}}) {
    EXPECT_EQ(seen.count("port_sync_header_errors_total", at(port)), 0) << to_string(port);
    EXPECT_EQ(seen.count("port_vl_transmit_wait_ticks_total", at(port)), 16);
  }
  EXPECT_EQ(seen.count("port_sync_header_errors_total"), 4);
}

TEST_F(DetailsCounters, TheFecModeIsAskedAgainOnlyAfterTheLinkWentDown) {
  start_details();
  next_run();
  fec_modes[kUplink] = 0;
  next_run();
  EXPECT_EQ((asked[{small::kLeft, kPortInfoExtended}]), 0);

  fabric.port(kUplink).count(Counter::kLinkDowned, 1);
  const Scrape seen = next_run();
  EXPECT_EQ((asked[{small::kLeft, kPortInfoExtended}]), 1);
  EXPECT_EQ(seen.count("port_lane_errors_total", at(kUplink)), 4);
  EXPECT_EQ(seen.count("port_fec_corrected_blocks_total", at(kUplink)), 0);
}

TEST_F(DetailsCounters, StuckOnesAreFlaggedAndGoOnRisingAfterAClear) {
  mad_settings.allow_clears = true;
  const LabelMap lane = at(kUplink, {{"vl", "2"}});
  start_details();
  put<uint16_t>(kUplink, kVlWait, 8, 0xFFFF);
  const Scrape stuck = next_run();
  EXPECT_EQ(stuck.value("port_detail_saturated", at(kUplink, {{"counter", "vl_transmit_wait"}, {"vl", "2"}})),
            1);
  EXPECT_EQ(stuck.count("port_detail_saturated"), 1);

  put<uint16_t>(kUplink, kVlWait, 8, 10);
  put<uint16_t>(kUplink, kVlWait, 4, 3);
  const Scrape cleared = next_run();
  EXPECT_EQ(cleared.value("port_vl_transmit_wait_ticks_total", lane), 65545);
  EXPECT_EQ(cleared.value("port_vl_transmit_wait_ticks_total", at(kUplink, {{"vl", "0"}})), 3);
  EXPECT_EQ(cleared.count("port_detail_saturated"), 0);
  EXPECT_EQ(mads.sets, 0);
}

TEST_F(DetailsCounters, CarriedOverCountsSurviveARestartAndAClearDuringIt) {
  const TempDir directory;
  state_path = directory.path("state.json");
  start_details();
  put<uint16_t>(kUplink, kVlWait, 4, 500);
  put<uint16_t>(kHost, kVlWait, 4, 9);
  next_run();
  EXPECT_TRUE(context().state.saved_counters("details").counts.empty());
  put<uint16_t>(kUplink, kVlWait, 4, 70);
  next_run();
  EXPECT_EQ(context().state.saved_counters("details").counts.size(), 1);

  restart();
  put<uint16_t>(kUplink, kVlWait, 4, 2);
  start_details();
  EXPECT_EQ(next_run().value("port_vl_transmit_wait_ticks_total", at(kUplink, {{"vl", "0"}})), 572);
  restart();
}

TEST_F(DetailsCounters, ErrorDetailsAreFetchedOnlyWhenTheirTotalsMove) {
  const LabelMap looping = at(kUplink, {{"reason", "looping"}});
  start_details();
  next_run();
  const Scrape quiet = next_run();
  EXPECT_EQ((asked[{small::kLeft, kDiscards}] + asked[{small::kLeft, kReceiveErrors}]), 0);
  EXPECT_EQ(quiet.value("port_receive_error_details_total", looping), 0);
  EXPECT_EQ(quiet.count("port_transmit_discard_details_total"), 8 * 4);

  fabric.port(kUplink).count(Counter::kRcvSwitchRelayErrors, 1);
  put<uint16_t>(kUplink, kReceiveErrors, 14, 1);
  EXPECT_EQ(next_run().value("port_receive_error_details_total", looping), 1);
  EXPECT_EQ((asked[{small::kLeft, kReceiveErrors}]), 1);
  EXPECT_EQ((asked[{small::kLeft, kDiscards}]), 0);
}

TEST_F(DetailsCounters, ErrorDetailsAreFetchedWhileTheirTotalsCannotTell) {
  fabric.port(kHost).count(Counter::kXmitDiscards, 70000);
  start_details();
  next_run();
  next_run();
  EXPECT_EQ((asked[{small::kHostB, kDiscards}]), 1);
  EXPECT_EQ((asked[{small::kLeft, kDiscards}]), 0);

  clock.advance(std::chrono::hours(1));
  scrape("details");
  EXPECT_EQ((asked[{small::kLeft, kDiscards}]), 3);
}

TEST_F(DetailsCounters, ALostFetchIsWithheldAndMadeUpFor) {
  const LabelMap inactive = at(kUplink, {{"reason", "inactive"}});
  start_details();
  next_run();
  fabric.port(kUplink).count(Counter::kXmitDiscards, 6);
  put<uint16_t>(kUplink, kDiscards, 4, 6);
  ignored.insert({small::kLeft, kDiscards});
  EXPECT_EQ(next_run().value("port_transmit_discard_details_total", inactive), std::nullopt);
  ignored.clear();
  EXPECT_EQ(next_run().value("port_transmit_discard_details_total", inactive), 6);
}

TEST_F(DetailsCounters, GoldenScrape) {
  fabric.unlink(kUplink);
  fabric.unlink(kHost);
  const PortId own{small::kSelf, 1};
  const PortId edge{small::kLeft, 1};
  fec_modes[own] = 1;
  put<uint16_t>(edge, kDiscards, 10, 0xFFFF);
  put<uint16_t>(edge, kVlWait, 4, 0xFFFF);
  put<uint32_t>(edge, kSlTransmit, 4, 0xFFFFFFFF);
  put<uint32_t>(edge, kFec, 44, 0xFFFFFFFF);
  put<uint32_t>(edge, kFec, 140, 1200);
  put<uint32_t>(own, kFec, 48, 17);
  start_details();
  expect_golden("details.prom", next_run().text());
}

}  // namespace
}  // namespace ibscope::test
