// The counters and ratios of switches, tiers, hosts and jobs.

#include <random>
#include <sstream>

#include "fabric/model/job_table.h"
#include "tests/support/fabric_fixture.h"
#include "tests/support/files.h"

namespace ibscope::test {
namespace {

class GroupMetricsTest : public FabricFixture {
 protected:
  static constexpr PortId kSecondOfB{0x210, 1};
  static constexpr PortId kToSecondOfB{kRight, 2};
  // A tick of the switches is 8 bytes, and a link carries 25 GB/s.
  static constexpr uint64_t kTicksInSecond = 25'000'000'000 / 8;

  // Host b has two adapters, one on each switch.
  GroupMetricsTest() {
    fabric.node(kHostB.guid).description = "b mlx5_0";
    fabric.node(kHostC.guid).description = "c mlx5_0";
    fabric.add_adapter(kSecondOfB.guid, "b mlx5_1");
    fabric.link(kSecondOfB, kToSecondOfB);
  }

  void send(PortId from, uint64_t bytes) { fabric.port(from).count(Counter::kXmitData, bytes / 4); }
  void wait(PortId port, uint64_t seconds) {
    fabric.port(port).count(Counter::kXmitWait, seconds * kTicksInSecond);
  }
  void run_jobs(std::vector<Job> jobs) { publish(std::make_shared<const JobTable>(std::move(jobs))); }

  static std::optional<double> of_host(const Scrape& seen, const std::string& metric,
                                       const char* host = "b") {
    return seen.value("host_" + metric, {{"host", host}});
  }
  static std::optional<double> of_job(const Scrape& seen, const std::string& metric, const char* id = "7") {
    return seen.value("job_" + metric, {{"job_id", id}});
  }
};

TEST_F(GroupMetricsTest, SumsBeginAtZeroAndAddUpTheirPorts) {
  send(kHostB, 4000);
  EXPECT_EQ(of_host(sweep(), "transmit_bytes_total"), 0);
  send(kHostB, 400);
  send(kSecondOfB, 40);
  send(kTrunk, 8);
  send(kToHostB, 16);
  send(kToHostC, 32);
  fabric.port(kHostC).count(Counter::kRcvData, 8);
  fabric.port(kHostC).count(Counter::kXmitWait, 5);
  const Scrape seen = sweep();
  EXPECT_EQ(of_host(seen, "transmit_bytes_total"), 440);
  EXPECT_EQ(of_host(seen, "measured_seconds_total"), 10);
  EXPECT_EQ(of_host(seen, "capacity_bytes_per_second"), 50e9);
  EXPECT_EQ(of_host(seen, "receive_bytes_total", "c"), 32);
  EXPECT_EQ(of_host(seen, "transmit_wait_ticks_total", "c"), 5);
  EXPECT_EQ(seen.value("switch_transmit_bytes_total", node_labels(kLeft)), 24);
  EXPECT_EQ(seen.count("switch_transmit_bytes_total"), 2U);
}

TEST_F(GroupMetricsTest, ATierAddsUpItsSwitches) {
  fabric.unlink(kTrunk);
  fabric.add_switch(0x3000, "spine", 8);
  fabric.link(kTrunk, {0x3000, 1});
  fabric.link({kRight, 8}, {0x3000, 2});
  sweep();
  send(kTrunk, 8);
  send(kToHostC, 32);
  send({0x3000, 2}, 400);
  const Scrape seen = sweep();
  EXPECT_EQ(seen.value("tier_transmit_bytes_total", {{"tier", "leaf"}}), 40);
  EXPECT_EQ(seen.value("tier_transmit_bytes_total", {{"tier", "spine"}}), 400);
}

TEST_F(GroupMetricsTest, APortThatIsClearedLeavesOrReturnsMovesNoSum) {
  send(kSecondOfB, 4'000'000);
  sweep();
  std::mt19937 dice(1);
  bool linked = true;
  double total = 0;
  for (int round = 0; round < 40; ++round) {
    const auto event = dice() % 4;
    if (event == 0) {
      fabric.port(kSecondOfB).clear_counters();
    } else if (event == 1) {
      linked ? fabric.unlink(kSecondOfB) : fabric.link(kSecondOfB, kToSecondOfB);
      linked = !linked;
      walk();
    }
    send(kHostB, 400);
    send(kSecondOfB, 40);
    const double rise = of_host(sweep(), "transmit_bytes_total").value() - total;
    EXPECT_TRUE(rise == 400 || (linked && rise == 440)) << "round " << round << " added " << rise;
    total += rise;
  }
  EXPECT_GT(total, 40 * 400);
}

TEST_F(GroupMetricsTest, AHostThatIsNotReadHasNoSeriesAndGoesOnFromItsTotal) {
  sweep();
  send(kHostC, 40);
  sweep();
  fabric.node(kHostC.guid).silent = true;
  send(kHostC, 4000);
  const Scrape unread = sweep();
  EXPECT_EQ(of_host(unread, "transmit_bytes_total", "c"), std::nullopt);
  EXPECT_EQ(of_host(unread, "measured_seconds_total", "c"), std::nullopt);
  EXPECT_EQ(unread.count("node_sweep_timestamp_seconds", node_labels(kHostC.guid)), 0U);
  fabric.node(kHostC.guid).silent = false;
  const Scrape back = sweep();
  EXPECT_EQ(of_host(back, "transmit_bytes_total", "c"), 40);
  EXPECT_EQ(of_host(back, "measured_seconds_total", "c"), 10);
}

TEST_F(GroupMetricsTest, AStuckCounterIsUnknown) {
  fabric.port(kHostC).count(Counter::kXmitWait, uint64_t{1} << 33);
  sweep();
  const Scrape seen = sweep();
  EXPECT_EQ(of_host(seen, "transmit_wait_ticks_total", "c"), std::nullopt);
  EXPECT_EQ(of_host(seen, "transmit_bytes_total", "c"), 0);
}

TEST_F(GroupMetricsTest, ARenamedSwitchKeepsItsSeriesAndARestartKeepsTheTime) {
  const double first = sweep().value("node_sweep_timestamp_seconds", node_labels(kLeft)).value();
  send(kTrunk, 8);
  fabric.node(kLeft).description = "renamed";
  walk();
  const Scrape seen = sweep();
  EXPECT_EQ(seen.all("switch_transmit_bytes_total", node_labels(kLeft)).at(0).labels, node_labels(kLeft));
  EXPECT_EQ(seen.value("switch_transmit_bytes_total", node_labels(kLeft)), 8);
  restart_exporter();
  clock.advance(std::chrono::minutes(1));
  EXPECT_NEAR(sweep().value("node_sweep_timestamp_seconds", {{"name", "renamed"}}).value() - first, 70, 0.1);
}

TEST_F(GroupMetricsTest, AJobBeginsAtZeroOutlastsAFailedListingAndEnds) {
  sweep();
  send(kHostB, 100'000'000'000);
  wait(kToHostB, 9);
  run_jobs({{.id = "7", .hosts = {"B", "c"}}, {.id = "8", .hosts = {"c"}}, {.id = "9", .hosts = {"other"}}});
  const Scrape begun = sweep();
  EXPECT_EQ(of_job(begun, "transmit_bytes_total"), 0);
  EXPECT_EQ(of_job(begun, "receive_stall_ratio"), std::nullopt);
  EXPECT_EQ(begun.count("job_transmit_bytes_total"), 2U);

  send(kHostB, 50'000'000'000);
  send(kHostC, 50'000'000'000);
  wait(kToHostB, 1);
  const Scrape seen = sweep();
  EXPECT_EQ(of_job(seen, "transmit_bytes_total"), 100e9);
  EXPECT_EQ(of_job(seen, "transmit_bytes_total", "8"), 50e9);
  EXPECT_NEAR(of_job(seen, "transmit_utilisation_ratio").value(), 0.2, 1e-6) << "c has half of b's capacity";
  EXPECT_NEAR(of_job(seen, "receive_stall_ratio").value(), 0.1, 1e-6);
  EXPECT_NEAR(of_host(seen, "receive_stall_ratio").value(), 0.5, 1e-6);

  publish<JobTable>(nullptr);
  EXPECT_EQ(sweep().text().find("infiniband_job_"), std::string::npos);
  run_jobs({{.id = "7", .hosts = {"b"}}});
  const Scrape later = sweep();
  EXPECT_EQ(of_job(later, "transmit_bytes_total"), 100e9);
  EXPECT_EQ(of_job(later, "measured_seconds_total"), 20);
  EXPECT_EQ(of_job(later, "transmit_bytes_total", "8"), std::nullopt);
}

TEST_F(GroupMetricsTest, AStallIsThatOfOnePortOverTwoMinutes) {
  sweep();
  for (int turn = 0; turn < 12; ++turn) {
    wait(turn % 2 == 0 ? kToHostB : kToSecondOfB, 8);
    sweep();
  }
  const Scrape seen = sweep();
  EXPECT_NEAR(of_host(seen, "receive_stall_ratio").value(), 0.4, 0.05);
  EXPECT_EQ(of_host(seen, "transmit_stall_ratio"), std::nullopt) << "an adapter's tick is unknown";
  for (int turn = 0; turn < 10; ++turn) {
    sweep();
  }
  EXPECT_EQ(of_host(sweep(), "receive_stall_ratio"), 0);
}

TEST_F(GroupMetricsTest, NoRatioCoversTheTimeOfFailedSweeps) {
  sweep();
  fabric.device_removed = true;
  EXPECT_NE(try_sweep().failure, "");
  wait(kToHostB, 10);
  fabric.device_removed = false;
  EXPECT_EQ(of_host(sweep(), "receive_stall_ratio"), std::nullopt);
  wait(kToHostB, 1);
  EXPECT_NEAR(of_host(sweep(), "receive_stall_ratio").value(), 0.1, 0.01);
}

TEST_F(GroupMetricsTest, GoldenScrape) {
  tick_overrides.adapter_bytes = 8;
  fabric.unlink(kTrunk);
  fabric.add_switch(0x3000, "spine", 8);
  fabric.link(kTrunk, {0x3000, 1});
  fabric.link({kRight, 8}, {0x3000, 2});
  run_jobs({{.id = "7", .hosts = {"b"}}});
  sweep();
  send(kHostB, 125'000'000'000);
  wait(kToHostB, 5);
  std::istringstream lines(sweep().text());
  std::string text;
  for (std::string line; std::getline(lines, line);) {
    for (const char* prefix : {"infiniband_tier_", "infiniband_host_", "infiniband_job_"}) {
      text += line.find(prefix) != std::string::npos ? line + '\n' : "";
    }
  }
  expect_golden("perf_groups.prom", text);
}

}  // namespace
}  // namespace ibscope::test
