// Each port's total of errors, and what the lean profile serves.

#include "tests/support/fabric_fixture.h"

namespace ibscope::test {
namespace {

class ErrorMetricsTest : public FabricFixture {
 protected:
  void be_lean() { context().profile = collectors::MetricsProfile::kLean; }
};

TEST_F(ErrorMetricsTest, TheFullProfileHasZerosAndListsTheOtherCountersApart) {
  fabric.port(kTrunk).count(Counter::kSymbolError, 5);
  fabric.port(kTrunk).count(Counter::kXmitDiscards, 2);
  const Scrape seen = sweep();
  EXPECT_EQ(seen.count("port_errors_total", {{"counter", "symbol_error"}}), kLinkedPorts);
  EXPECT_EQ(seen.count("port_nonzero_errors_total"), 2U);
  EXPECT_EQ(seen.value("port_all_errors_total", at(kTrunk)), 7);
  EXPECT_EQ(seen.value("port_all_errors_total", at(kHostB)), 0);
  EXPECT_EQ(seen.value("exporter_errors_read_ports", {{"counter", "symbol_error"}}), kLinkedPorts);
}

TEST_F(ErrorMetricsTest, TheLeanProfileServesACounterFromItsFirstErrorOnAndAfterARestart) {
  be_lean();
  const Scrape healthy = sweep();
  EXPECT_EQ(healthy.count("port_errors_total"), 0U);
  EXPECT_EQ(healthy.count("port_all_errors_total"), kLinkedPorts);
  EXPECT_EQ(healthy.text().find("packets_total"), std::string::npos);
  fabric.port(kHostB).count(Counter::kSymbolError, 5);
  EXPECT_EQ(sweep().value("port_errors_total"), 5);
  restart_exporter();
  be_lean();
  const Scrape seen = sweep();
  EXPECT_EQ(seen.value("port_errors_total", counter_at(kHostB, "symbol_error")), 5);
  EXPECT_EQ(seen.value("port_all_errors_total", at(kHostB)), 5);
}

TEST_F(ErrorMetricsTest, AClearStartsTheTotalAgainSoThatARestartDoesNotLowerIt) {
  be_lean();
  fabric.port(kTrunk).count(Counter::kSymbolError, 5);
  sweep();
  fabric.port(kTrunk).clear_counters();
  const Scrape cleared = sweep();
  EXPECT_EQ(cleared.value("port_errors_total", counter_at(kTrunk, "symbol_error")), 0);
  EXPECT_EQ(cleared.value("port_all_errors_total", at(kTrunk)), 0);
  fabric.port(kTrunk).count(Counter::kSymbolError, 7);
  EXPECT_EQ(sweep().value("port_all_errors_total", at(kTrunk)), 7);
  restart_exporter();
  EXPECT_EQ(sweep().value("port_all_errors_total", at(kTrunk)), 7);
}

TEST_F(ErrorMetricsTest, TheTotalDoesNotFallWhileAnOldCountStaysOrMoreErrorsHaveCome) {
  fabric.port(kTrunk).count(Counter::kSymbolError, 5);
  fabric.port(kTrunk).count(Counter::kRcvErrors, 2);
  sweep();
  fabric.port(kTrunk).clear_counters();
  fabric.port(kTrunk).count(Counter::kRcvErrors, 2);
  EXPECT_EQ(sweep().value("port_all_errors_total", at(kTrunk)), 7);
  fabric.port(kTrunk).clear_counters();
  fabric.port(kTrunk).count(Counter::kXmitDiscards, 9);
  EXPECT_EQ(sweep().value("port_all_errors_total", at(kTrunk)), 16);
}

TEST_F(ErrorMetricsTest, AnUnreadPortADroppedCounterAndAReadingThatIsNoCountAreLeftOut) {
  perf_flags = {{"collector.perf.drop", "vl15_dropped"}};
  be_lean();
  fabric.port(kHostB).count(Counter::kSymbolError, 5);
  fabric.port(kTrunk).count(Counter::kVl15Dropped, 5);
  fabric.port(kTrunk).count(Counter::kRcvErrors, UINT64_MAX - 39);
  sweep();
  fabric.node(kHostB.guid).silent = true;
  const Scrape seen = sweep();
  EXPECT_EQ(seen.count("port_errors_total") + seen.count("port_nonzero_errors_total"), 0U);
  EXPECT_EQ(seen.value("port_all_errors_total", at(kHostB)), std::nullopt);
  EXPECT_EQ(seen.value("port_all_errors_total", at(kTrunk)), 0);
  EXPECT_EQ(seen.count("exporter_errors_read_ports", {{"counter", "vl15_dropped"}}), 0U);
}

}  // namespace
}  // namespace ibscope::test
