// Dropped counters, and sweeps of switches only.

#include "collectors/congestion/collector.h"
#include "support/error.h"
#include "tests/support/fabric_fixture.h"
#include "tests/support/files.h"

namespace ibscope::test {
namespace {

class TrimmingTest : public FabricFixture {};

TEST_F(TrimmingTest, DropsGroupsAndSingleCountersAndKeepsTheRest) {
  perf_flags = {{"collector.perf.drop", "packets, unicast-multicast,vl15_dropped"}};
  fabric.port(kHostB).count(Counter::kVl15Dropped, 70000);
  fabric.port(kHostB).count(Counter::kSymbolError, 70000);
  const Scrape seen = sweep();
  EXPECT_EQ(seen.text().find("packets_total"), std::string::npos);
  EXPECT_EQ(seen.text().find("vl15_dropped"), std::string::npos);
  EXPECT_EQ(seen.count("port_reading_saturated", counter_at(kHostB, "symbol_error")), 1U);
  EXPECT_EQ(seen.count("port_errors_total", {{"counter", "symbol_error"}}), kLinkedPorts);
  EXPECT_EQ(seen.count("port_receive_bytes_total"), kLinkedPorts);
  EXPECT_EQ(seen.count("port_transmit_wait_seconds_total"), 5U);
}

TEST_F(TrimmingTest, DroppedCountersStillFeedTheDiagnosis) {
  perf_flags = {{"collector.perf.drop", "bytes,wait,errors"}};
  start(collectors::congestion_collector());
  sweep();
  scrape("congestion");
  // Four fifths of the interval, in ticks of 8 bytes at 25 GB/s.
  fabric.port(kToHostC).count(Counter::kXmitWait, 25'000'000'000);
  fabric.port(kToHostC).count(Counter::kXmitData, 10'000'000'000);
  const Scrape seen = sweep();
  for (const char* gone : {"_bytes_total", "_wait_", "_errors_total"}) {
    EXPECT_EQ(seen.text().find(gone), std::string::npos) << gone;
  }
  EXPECT_EQ(scrape("congestion").count("congestion_root", at(kToHostC)), 1U);
}

TEST_F(TrimmingTest, RefusesAnUnknownGroup) {
  for (const char* list : {"error", "", "errors,"}) {
    perf_flags = {{"collector.perf.drop", list}};
    restart_exporter();
    EXPECT_THROW(sweep(), Error) << list;
  }
}

TEST_F(TrimmingTest, SwitchesOnlySendsNothingToAdaptersAndMissesNothing) {
  perf_flags = {{"collector.perf.switches-only", "true"}};
  fabric.on_request = [](fake::Exchange& exchange) { EXPECT_TRUE(exchange.node->is_switch()); };
  start(collectors::congestion_collector());
  sweep();
  scrape("congestion");
  const Scrape seen = sweep();
  EXPECT_EQ(seen.count("port_transmit_bytes_total"), 5U);
  EXPECT_EQ(seen.count("port_transmit_bytes_total", at(kToHostB)), 1U);
  EXPECT_EQ(seen.value("exporter_ports_read_ratio"), 1);
  EXPECT_EQ(seen.value("node_reachable", node_labels(kHostB.guid)), 1);
  const Scrape diagnosis = scrape("congestion");
  EXPECT_EQ(diagnosis.value("congestion_unmeasured_ports", {{"reason", "unread"}}), 0);
  EXPECT_EQ(diagnosis.value("congestion_unmeasured_ports", {{"reason", "not_polled"}}), 3);

  fabric.unlink(kHostB);
  walk();
  EXPECT_EQ(sweep().value("node_reachable", node_labels(kHostB.guid)), 0);
}

TEST_F(TrimmingTest, WhatAdaptersHadAccumulatedOutlastsATimeOfSwitchesOnly) {
  const TempDir directory;
  state_path = directory.path("state");
  fabric.port(kHostB).count(Counter::kSymbolError, 50);
  sweep();
  fabric.port(kHostB).clear_counters();
  sweep();
  for (const char* switches_only : {"true", "false"}) {
    perf_flags = {{"collector.perf.switches-only", switches_only}};
    restart_exporter();
    sweep();
  }
  EXPECT_EQ(sweep().value("port_errors_total", counter_at(kHostB, "symbol_error")), 50);
}

}  // namespace
}  // namespace ibscope::test
