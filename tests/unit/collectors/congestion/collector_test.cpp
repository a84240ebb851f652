#include <gtest/gtest.h>

#include "collectors/congestion/collector.h"
#include "collectors/perf/collector.h"
#include "fabric/congestion/fabric_congestion.h"
#include "fabric/counters/analysed_sweep.h"
#include "fabric/model/job_table.h"
#include "fabric/qos/fabric_qos.h"
#include "tests/support/files.h"
#include "tests/support/rig.h"

namespace ibscope::test {
namespace {

using namespace std::chrono_literals;

class CongestionCollectorTest : public testing::Test {
 protected:
  static constexpr PortId kToHostB{small::kLeft, 2};
  static constexpr PortId kToHostC{small::kRight, 1};
  static constexpr PortId kRightwards{small::kLeft, 8};
  static constexpr PortId kLeftwards{small::kRight, 8};

  void start(const FlagValues& flags = {}) {
    small::build(rig.fabric);
    rig.publish_topology();
    rig.start(collectors::perf_collector());
    rig.start(collectors::congestion_collector(), flags);
    first = sweep();
  }

  // Ten seconds of it, at HDR.
  void load(PortId id, double utilisation, double stall) {
    fake::Port& port = rig.fabric.port(id);
    port.count(Counter::kXmitData, static_cast<uint64_t>(utilisation * 250e9 / 4));
    rig.fabric.port(port.peer.value())
        .count(Counter::kRcvData, static_cast<uint64_t>(utilisation * 250e9 / 4));
    port.count(Counter::kXmitWait, static_cast<uint64_t>(stall * 250e9 / 8));
  }
  void slow_host_c() {
    load(kToHostC, 0.25, 0.75);
    load(kRightwards, 0.25, 0.75);
  }
  // A job on host-b and host-c, of which the first sends to the second. Adapters' ticks are known.
  void start_with_a_job() {
    rig.tick_overrides.adapter_bytes = 128;
    rig.publish(
        std::make_shared<const JobTable>(std::vector<Job>{{.id = "812", .hosts = {"host-b", "host-c"}}}));
    start();
  }
  void hold_up_host_b() {
    slow_host_c();
    load({small::kHostB, 1}, 0.25, 0.75 / 16);
  }

  collectors::Collected sweep_and_collect() {
    due += 10s;
    rig.idle("perf", due - rig.clock.now());
    rig.collect("perf");
    return rig.collect("congestion");
  }
  Scrape sweep() {
    const collectors::Collected collected = sweep_and_collect();
    EXPECT_EQ(collected.failure, "");
    return Scrape(collected.snapshot);
  }
  const PortRates& rates_of(PortId id) {
    const FabricRates& rates = *rig.result<FabricCongestion>()->rates;
    return rates.ports.at(rates.topology->find_port(id).value());
  }

  Rig rig;
  TimePoint due = rig.clock.now();
  std::optional<Scrape> first;
};

TEST_F(CongestionCollectorTest, ServesTheGoldenScrape) {
  start_with_a_job();
  sweep();
  for (int sweeps = 0; sweeps < 2; ++sweeps) {
    hold_up_host_b();
    load(kToHostB, 0.5, 1);
    first = sweep();
  }
  expect_golden("congestion.prom", first->text());
}

TEST_F(CongestionCollectorTest, ClaimsNothingFromOneSweepButStartsEverySwitchPortAtZero) {
  start();
  EXPECT_EQ(first->value("congestion_roots"), std::nullopt);
  EXPECT_EQ(rig.result<FabricCongestion>(), nullptr);
  EXPECT_EQ(first->count("congestion_root_seconds_total"), 5);
  EXPECT_EQ(first->value("congestion_root_seconds_total", at(kToHostC)), 0);
}

TEST_F(CongestionCollectorTest, CountsAnEpisodeThatIsTooShortToBeNamed) {
  start();
  sweep();
  slow_host_c();
  EXPECT_EQ(sweep().value("congestion_roots"), 0);
  const Scrape later = sweep();
  EXPECT_EQ(later.value("congestion_root_seconds_total", at(kToHostC)), 10);
  EXPECT_EQ(later.value("congestion_root_seconds_total", at(kRightwards)), 0);
}

TEST_F(CongestionCollectorTest, InTheLeanProfileOnlyAPortThatHasBeenARootHasItsTime) {
  start();
  rig.context().profile = collectors::MetricsProfile::kLean;
  EXPECT_EQ(sweep().count("congestion_root_seconds_total"), 0);
  slow_host_c();
  EXPECT_EQ(sweep().value("congestion_root_seconds_total"), 10);
}

TEST_F(CongestionCollectorTest, DoesNotCountTheSameSweepTwice) {
  start();
  slow_host_c();
  const Scrape once = sweep();
  EXPECT_EQ(once.value("congestion_root", at(kToHostC, {{"cause", "slow_receiver"}})), 1);
  EXPECT_EQ(rig.scrape("congestion").text(), once.text());
}

TEST_F(CongestionCollectorTest, CountsAJobsTimeHeldUpForAsLongAsItIsKnownToRun) {
  start_with_a_job();
  EXPECT_EQ(sweep().value("job_held_seconds_total", {{"job_id", "812"}}), 0);
  hold_up_host_b();
  const Scrape held = sweep();
  EXPECT_NEAR(held.value("job_held_seconds_total").value(), 7.5, 0.01);
  EXPECT_EQ(held.value("job_held_by_root_seconds_total",
                       {{"root_guid", format_guid(small::kRight)}, {"root_port", "1"}}),
            held.value("job_held_seconds_total"));

  const std::shared_ptr<const JobTable> running = rig.result<JobTable>();
  rig.publish<JobTable>(nullptr);
  EXPECT_EQ(sweep().count("job_held_seconds_total"), 0);
  rig.publish(running);
  EXPECT_EQ(sweep().value("job_held_seconds_total"), held.value("job_held_seconds_total"));
  rig.publish(std::make_shared<const JobTable>(std::vector<Job>()));
  const Scrape ended = sweep();
  EXPECT_EQ(ended.count("job_held_seconds_total") + ended.count("job_held_by_root_seconds_total"), 0);
}

TEST_F(CongestionCollectorTest, KeepsSuspectedRootsOutOfTheRootSeries) {
  start();
  load(kRightwards, 1, 0);
  load({small::kSelf, 1}, 0.5, 0.1);
  load({small::kHostB, 1}, 0.5, 0.1);
  const Scrape scrape = sweep();
  EXPECT_EQ(scrape.value("congestion_suspected_roots"), 1);
  EXPECT_EQ(scrape.count("congestion_root") + scrape.count("congestion_victim"), 0);
  EXPECT_EQ(scrape.value("congestion_root_seconds_total", at(kRightwards)), 0);
  EXPECT_TRUE(rig.result<FabricCongestion>()->roots.at(0).suspected);
}

TEST_F(CongestionCollectorTest, CapsItsSeriesAndSaysSo) {
  start({{"collector.congestion.max-roots", "1"}, {"collector.congestion.max-victims", "0"}});
  slow_host_c();
  load(kToHostB, 0.5, 0.2);
  load(kLeftwards, 0.5, 0.2);
  const Scrape scrape = sweep();
  EXPECT_EQ(scrape.value("congestion_roots"), 2);
  EXPECT_EQ(scrape.all("congestion_root").size(), 1);
  EXPECT_EQ(scrape.value("congestion_root_victims", at(kToHostC)), 1);
  EXPECT_EQ(scrape.count("congestion_victim"), 0);
  EXPECT_EQ(scrape.value("congestion_series_omitted", {{"list", "roots"}}), 1);
  EXPECT_EQ(scrape.value("congestion_series_omitted", {{"list", "victims"}}), 2);
}

TEST_F(CongestionCollectorTest, WithdrawsRootsWhenASweepFailsAndKeepsTheirSeconds) {
  start();
  slow_host_c();
  ASSERT_EQ(sweep().count("congestion_root"), 1);

  rig.publish<AnalysedSweep>(nullptr);
  const collectors::Collected failed = rig.collect("congestion");
  EXPECT_NE(failed.failure, "");
  EXPECT_EQ(Scrape(failed.snapshot).count("congestion_root"), 0);
  EXPECT_EQ(Scrape(failed.snapshot).value("congestion_root_seconds_total", at(kToHostC)), 10);
  EXPECT_EQ(rig.result<FabricCongestion>(), nullptr);

  slow_host_c();
  EXPECT_EQ(sweep().value("congestion_roots"), std::nullopt);
  slow_host_c();
  EXPECT_EQ(sweep().count("congestion_root"), 1);
}

TEST_F(CongestionCollectorTest, FailsWhenTheFabricFallsSilent) {
  start();
  slow_host_c();
  sweep();
  for (auto& [guid, node] : rig.fabric.nodes()) {
    node.silent = guid != small::kSelf;
  }
  const collectors::Collected failed = sweep_and_collect();
  EXPECT_NE(failed.failure, "");
  EXPECT_EQ(Scrape(failed.snapshot).count("congestion_root"), 0);
}

TEST_F(CongestionCollectorTest, KnowsNoRatesForAClearedOrMissedPort) {
  start();
  slow_host_c();
  sweep();
  EXPECT_NEAR(rates_of(kToHostC).stall_share.value(), 0.75, 0.001);
  EXPECT_NEAR(rates_of(kLeftwards).receive_bytes_per_second.value(), 6.25e9, 1e7);
  EXPECT_TRUE(rates_of({small::kHostB, 1}).tick_length_unknown());

  rig.fabric.port(kToHostC).clear_counters();
  load(kToHostC, 0.1, 0.9);  // The waits pass their old value, and the data does not.
  rig.fabric.node(small::kHostB).silent = true;
  EXPECT_EQ(sweep().value("congestion_unmeasured_ports", {{"reason", "unread"}}), 2);
  EXPECT_EQ(rates_of(kToHostC).stall_share, std::nullopt);
  EXPECT_EQ(rates_of(kToHostC).utilisation, std::nullopt);
  EXPECT_EQ(rates_of({small::kHostB, 1}).transmit_bytes_per_second, std::nullopt);
}

TEST_F(CongestionCollectorTest, KnowsNoWaitsForAStuckCounter) {
  start();
  load({small::kHostB, 1}, 0.25, 0.75);
  EXPECT_EQ(sweep().value("congestion_unmeasured_ports", {{"reason", "stuck"}}), 1);
  EXPECT_EQ(rates_of({small::kHostB, 1}).wait_ticks_per_second, std::nullopt);
}

TEST_F(CongestionCollectorTest, MatchesPortsAcrossAChangeOfTopology) {
  start();
  rig.fabric.add_adapter(0x50, "newcomer mlx5_0");
  rig.fabric.link({0x50, 1}, {small::kLeft, 3});
  rig.fabric.unlink(kToHostB);
  rig.fabric.link({small::kHostB, 1}, kToHostB, {Speed::kEdr, 4});
  rig.publish_topology();
  slow_host_c();
  const Scrape scrape = sweep();
  EXPECT_EQ(scrape.value("congestion_root", at(kToHostC)), 1);
  EXPECT_EQ(scrape.value("congestion_root_seconds_total", at({small::kLeft, 3})), 0);
  EXPECT_EQ(rates_of({0x50, 1}).utilisation, std::nullopt);
  EXPECT_EQ(rates_of(kToHostB).utilisation, std::nullopt);
}

TEST_F(CongestionCollectorTest, LearnsARootsVirtualLanesFromTheQosCollector) {
  start();
  const auto fabric = rig.result<AnalysedTopology>();
  FabricQos qos{{{.sl_to_vl = {0, 1, 2, 15, 7}, .operational_vls = 4}}, {}};
  qos.profile_of_port.assign(fabric->topology->ports().size(), 0);
  rig.publish(std::make_shared<const QosReading>(
      QosReading{fabric->topology, std::make_shared<const FabricQos>(qos)}));
  slow_host_c();
  sweep();
  EXPECT_EQ(rig.result<FabricCongestion>()->roots.at(0).evidence.virtual_lanes, 3);
}

}  // namespace
}  // namespace ibscope::test
