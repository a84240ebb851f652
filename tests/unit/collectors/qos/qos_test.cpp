#include <utility>

#include "qos_devices.h"
#include "tests/support/files.h"

namespace ibscope::test {
namespace {

using QosCollection = QosDevices;

TEST_F(QosCollection, ExplainsWhyWeightsOfOneAndEightShapeNothing) {
  start_qos();
  const Scrape seen = next_run();
  const auto of = [&](LabelMap more) { return profile_of(seen, kEdge, std::move(more)); };

  EXPECT_EQ(seen.value("qos_vl_high_limit", of({})), 255);
  EXPECT_EQ(seen.value("qos_mtu_bytes", of({})), 2048);
  EXPECT_EQ(seen.value("qos_sl_to_vl", of({{"sl", "10"}})), 2);
  EXPECT_EQ(seen.value("qos_vl_weight", of({{"priority", "high"}, {"vl", "2"}})), 8);
  for (int vl = 0; vl < 8; ++vl) {
    const bool served = vl == 0 || vl == 2;
    const LabelMap lane = of({{"vl", std::to_string(vl)}});
    EXPECT_EQ(seen.value("qos_vl_share_ratio", lane), served ? 0.5 : 0);
    ASSERT_EQ(seen.count("qos_finding", lane), 1);
    EXPECT_EQ(seen.all("qos_finding", lane)[0].labels["finding"], served ? "weight_below_mtu" : "vl_starved");
  }
}

TEST_F(QosCollection, EqualSettingsShareAProfileAndCostFourSmpsAPort) {
  special[kEdge].table_entries = 32;
  start_qos();
  const Scrape seen = next_run();
  EXPECT_EQ(seen.count("port_qos_info"), kLinkedPorts);
  EXPECT_EQ(seen.count("qos_profile_ports"), 2);
  EXPECT_EQ(seen.value("qos_profile_ports", profile_of(seen, kEdge)), 10);
  EXPECT_EQ(seen.value("qos_head_of_queue_lifetime_seconds", profile_of(seen, kEdge)), 4.096e-6 * (1 << 18));
  EXPECT_EQ(seen.count("qos_head_of_queue_lifetime_seconds", profile_of(seen, kHost)), 0);
  EXPECT_EQ(seen.count("port_qos_differs"), 0);
  // Besides, NodeInfo: twice for each switch and once for each host.
  EXPECT_EQ(mads.smps, 4 * kLinkedPorts + 12);
  EXPECT_LE(fabric.most_in_flight, mad_settings.windows[MadClass::kSubnet]);
}

TEST_F(QosCollection, TheOddPortOutIsNamedAmongItsOwnKind) {
  special[kEdge].high_limit = 4;
  special[{small::kLeft, 8}].head_of_queue = 20;
  special[{small::kRight, 8}].head_of_queue = 31;
  start_qos();
  const Scrape seen = next_run();
  const std::string usual_profile = profile_of(seen, {small::kLeft, 1})["profile"];
  EXPECT_EQ(seen.value("port_qos_differs", at(kEdge, {{"usual_profile", usual_profile}})), 1);
  EXPECT_EQ(seen.count("port_qos_differs"), 1);
  EXPECT_EQ(seen.exact("qos_head_of_queue_lifetime_seconds", profile_of(seen, {small::kRight, 8})), "+Inf");
}

TEST_F(QosCollection, LongTablesAreReadToTheirEndAndNoFurther) {
  usual.table_entries = 40;
  usual.low.assign(40, {3, 10});
  usual.high.resize(40, {0, 0});
  usual.high.back() = {2, 100};
  start_qos();
  const Scrape seen = next_run();
  EXPECT_EQ(seen.value("qos_vl_weight", profile_of(seen, kHost, {{"priority", "low"}, {"vl", "3"}})), 400);
  EXPECT_EQ(seen.value("qos_vl_weight", profile_of(seen, kHost, {{"priority", "high"}, {"vl", "2"}})), 108);
  EXPECT_EQ(seen.value("qos_vl_weight", profile_of(seen, kHost, {{"priority", "low"}, {"vl", "1"}})), 0);
}

TEST_F(QosCollection, APortWithOneVlNeedsNoArbitrationTables) {
  special[kHost] = {.sl_to_vl = 0, .table_entries = 0, .vls_code = 1, .vl_cap_code = 1};
  start_qos();
  const Scrape seen = next_run();
  EXPECT_EQ(seen.value("qos_vl_share_ratio", profile_of(seen, kHost)), 1);
  EXPECT_EQ(seen.count("qos_vl_weight", profile_of(seen, kHost)), 0);
  EXPECT_EQ(seen.count("qos_finding", profile_of(seen, kHost)), 0);
}

TEST_F(QosCollection, AllInputPortsShowRowsThatTheSampleMisses) {
  special[kEdge].sl_to_vl_by_input = {{8, 0x0123456701234560}, {0, 0}};
  start_qos();
  const Scrape sampled = next_run();
  EXPECT_EQ(sampled.count("qos_profile_ports"), 2);

  start_qos({{"collector.qos.all-input-ports", "true"}});
  const Scrape seen = next_run();
  EXPECT_EQ(profile_of(seen, {small::kLeft, 1}), profile_of(sampled, kEdge));
  EXPECT_EQ(seen.value("qos_sl_to_vl", profile_of(seen, kEdge, {{"sl", "15"}})), 7);
  EXPECT_EQ(seen.value("qos_sl_to_vl_alternative", profile_of(seen, kEdge, {{"sl", "15"}, {"vl", "0"}})), 1);
  EXPECT_EQ(seen.count("qos_sl_to_vl_alternative"), 1);
  EXPECT_EQ(seen.count("qos_finding", {{"finding", "sl_to_vl_varies"}}), 1);
}

TEST_F(QosCollection, UnreadablePortsGetNoProfileAndCostNoOthers) {
  special[{small::kLeft, 6}].mtu_code = 0;
  meddle = [](PortId port, fake::Exchange& exchange) {
    const bool left = port.guid == small::kLeft;
    exchange.lost = left && port.number >= 1 && port.number <= 3;
    if (left && port.number == 5 && exchange.modifier() >> 16 == 3) {
      exchange.set_status(mad_status::kInvalidValue);
    }
  };
  start_qos();
  const Scrape seen = next_run();
  EXPECT_EQ(seen.value("qos_unread_ports"), 5);
  EXPECT_EQ(seen.count("port_qos_info"), kLinkedPorts - 5);
  EXPECT_EQ(seen.count("qos_profile_ports"), 2);
}

TEST_F(QosCollection, ADeviceThatRefusesIsNotAskedOnEachRun) {
  size_t refusals = 0;
  meddle = [&](PortId port, fake::Exchange& exchange) {
    if (port == kHost && exchange.attribute() == 0x17) {
      exchange.set_status(mad_status::kUnsupportedAttribute);
      ++refusals;
    }
  };
  start_qos();
  for (int run = 0; run < 5; ++run) {
    EXPECT_EQ(next_run().value("qos_unread_ports"), 1);
  }
  EXPECT_EQ(refusals, 1);
}

TEST_F(QosCollection, BacksOffFromASwitchWithAnotherKeyUntilItAnswers) {
  start_qos();
  fabric.node(small::kLeft).m_key = 0x5EC4E7;
  for (int run = 0; run < 24; ++run) {
    EXPECT_EQ(next_run().value("qos_unread_ports"), 8);
  }
  EXPECT_LE(mads.timeouts, 6 * (mad_settings.retries + 1));

  fabric.node(small::kLeft).m_key = 0;
  clock.advance(std::chrono::hours(2));
  EXPECT_EQ(next_run().value("qos_unread_ports"), 0);
}

TEST_F(QosCollection, NodesThatTheSweepMissedAreLeftAlone) {
  start_qos();
  fabric.node(small::kRight).silent = true;
  publish_sweep(*this);
  EXPECT_EQ(next_run().value("qos_unread_ports"), 2);
  EXPECT_EQ(mads.timeouts, 0);
}

TEST_F(QosCollection, ALidThatChangesHandsDuringTheReadingIsNotPublished) {
  bool swapped = false;
  meddle = [&](PortId port, fake::Exchange& exchange) {
    if (port == kHost && exchange.attribute() == 0x17 && !std::exchange(swapped, true)) {
      swap_lids(fabric, kHost, {small::kHostC, 1});
    }
  };
  start_qos();
  const Scrape seen = next_run();
  EXPECT_EQ(seen.count("port_qos_info", at(kHost)), 0);
  EXPECT_EQ(seen.value("qos_unread_ports"), 2);
  EXPECT_EQ(early_runs_requested["topology"], 1);
}

TEST_F(QosCollection, FailsWhenNothingCanBeRead) {
  meddle = [](PortId /*port*/, fake::Exchange& exchange) { exchange.lost = true; };
  start_qos();
  const collectors::Collected collected = collect("qos");
  EXPECT_NE(collected.failure, "");
  EXPECT_EQ(Scrape(collected.snapshot).value("qos_unread_ports"), kLinkedPorts);
}

// The keys change nothing in it, and it holds the profile hashes still.
TEST_F(QosCollection, GoldenScrape) {
  mad_settings.keys.set(MadClass::kSubnet, Key(0x5EC4E7));
  for (auto& [guid, node] : fabric.nodes()) {
    node.m_key = guid % 32 == 0 ? 0x5EC4E7 : 0;
  }
  special[kEdge] = {.sl_to_vl = 0x010101010101010F,
                    .sl_to_vl_by_input = {{8, 0x110101010101010F}},
                    .high = {{0, 32}},
                    .low = {{1, 64}},
                    .high_limit = 2,
                    .vls_code = 2};
  start_qos({{"collector.qos.all-input-ports", "true"}});
  expect_golden("qos.prom", next_run().text());
}

}  // namespace
}  // namespace ibscope::test
