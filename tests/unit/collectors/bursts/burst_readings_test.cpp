#include <nlohmann/json.hpp>
#include <random>

#include "bursty_fabric.h"
#include "exporter/api/api.h"
#include "tests/support/files.h"

namespace ibscope::test {
namespace {

using namespace std::chrono_literals;

class BurstReadings : public BurstyFabric {
 protected:
  static void expect_resolved(const Scrape& scrape) {
    EXPECT_GT(while_feeder_waits(scrape, kToHostB), 0.9);
    EXPECT_NEAR(while_feeder_waits(scrape, kToSelf), 0, 0.05);
  }

  // Slow links keep 32-bit counters from sticking during a test.
  void use_narrow_counters(Guid node, PerfCapabilities capabilities) {
    fabric.node(node).capabilities = capabilities;
    for (const PortId id : {kTrunk, kToHostB, kToSelf}) {
      fabric.link(id, fabric.port(id).peer.value_or(id), {Speed::kSdr, 4});
    }
  }

  nlohmann::json ask(const std::string& query = {}) {
    std::string body;
    api::respond({clock.now(), clock.wall_time(), {{"bursts", 1, true}}, results()},
                 {.path = "/api/v1/bursts", .query = http::parse_query(query)})
        .stream([&](std::string_view piece) { return !body.append(piece).empty(); });
    return nlohmann::json::parse(body);
  }
};

TEST_F(BurstReadings, ShowWhichExitIsFullWhileTheFeederWaits) {
  const Scrape scrape = watch();
  expect_resolved(scrape);
  EXPECT_NEAR(scrape.value("burst_peak_utilisation_ratio", at(kToHostB)).value_or(0), 1, 0.001);
  EXPECT_NEAR(scrape.value("burst_full_ratio", at(kToHostB)).value_or(0), 0.4, 0.02);
  EXPECT_NEAR(scrape.value("burst_peak_stall_ratio", at(kFeeder)).value_or(0), 0.7, 0.001);
  EXPECT_EQ(watches(scrape, "resolved"), 1);
}

TEST_F(BurstReadings, ServeTheGoldenScrapeDespiteASlowFeeder) {
  suspects[0].feeders.push_back(kHostB);
  refresh_seconds[kHostB.guid] = 0.25;
  loads[kHostB] = {{0.5}};
  const Scrape scrape = watch();
  expect_resolved(scrape);
  expect_golden("bursts.prom", scrape.text());
}

TEST_F(BurstReadings, AreInTheApi) {
  EXPECT_TRUE(ask().contains("error"));
  watch();
  const nlohmann::json answer = ask("guid=" + format_guid(kLeft));
  const nlohmann::json& left = answer.at("switches").at(0);
  EXPECT_EQ(left.at("name"), "left");
  EXPECT_EQ(left.at("slow_refresh"), false);
  EXPECT_EQ(left.at("ports").at(0).at("role"), "feeder");
  EXPECT_EQ(left.at("ports").at(2).at("peer").at("host"), "host-b");
  EXPECT_EQ(left.at("coincidences").at(1).at("exit").at("port"), kToHostB.number);
  EXPECT_GT(left.at("coincidences").at(1).at("full_ratio"), 0.9);
  EXPECT_TRUE(ask("guid=" + format_guid(kRight)).at("switches").empty());
}

TEST_F(BurstReadings, ASlowSwitchGivesNoPeaksAndIsLeftAloneForAWhile) {
  refresh_seconds[kLeft] = 0.25;
  Scrape scrape = watch();
  EXPECT_EQ(watches(scrape, "slow_refresh"), 1);
  EXPECT_EQ(scrape.count("burst_peak_utilisation_ratio", node_labels(kLeft)), 0U);
  EXPECT_TRUE(result<BurstReport>()->switches.at(0).coincidences.empty());

  EXPECT_EQ(watch().value("burst_slow_refresh", node_labels(kLeft)), 1);
  EXPECT_TRUE(sent.empty());

  refresh_seconds.clear();
  clock.advance(10min);
  scrape = watch();
  expect_resolved(scrape);
  EXPECT_EQ(scrape.count("burst_slow_refresh"), 0U);
}

TEST_F(BurstReadings, LateRepliesMakeNoPeaks) {
  loads[kToSelf] = {{0.5}};
  std::mt19937 random(1);
  meddle = [&](fake::Exchange& exchange) {
    exchange.extra_delay = std::chrono::microseconds(random() % 10 == 0 ? random() % 5000 : random() % 200);
  };
  const Scrape scrape = watch();
  EXPECT_NEAR(scrape.value("burst_peak_utilisation_ratio", at(kToSelf)).value_or(0), 0.5, 0.01);
  EXPECT_GT(while_feeder_waits(scrape, kToHostB), 0.9);
}

TEST_F(BurstReadings, WaitsOutsideTheExtendedCountersTakeASecondMad) {
  use_narrow_counters(kRight, fake::kNarrowErrors);
  expect_resolved(watch());
  EXPECT_NEAR(static_cast<double>(sent_to(kRight)), static_cast<double>(sent_to(kLeft)), 3);
}

TEST_F(BurstReadings, NarrowCountersMayBeClearedOrStickDuringAWatch) {
  use_narrow_counters(kLeft, fake::kNarrowEverything);
  meddle = [&](fake::Exchange&) {
    if (sent.size() % 200 == 0) {
      fabric.port(kToHostB).clear_counters();
      fabric.port(kFeeder).clear_counters();
    }
    if (sent.size() == 1200) {
      fabric.port(kToSelf).count(Counter::kXmitData, UINT32_MAX);
    }
  };
  const Scrape scrape = watch();
  expect_resolved(scrape);
  EXPECT_NEAR(scrape.value("burst_full_ratio", at(kToSelf)).value_or(0), 0.4, 0.03);
  EXPECT_EQ(scrape.count("burst_slow_refresh"), 0U);
  EXPECT_EQ(mads.sets, 0U);

  EXPECT_EQ(watch().count("burst_full_ratio", at(kToSelf)), 0U);
}

TEST_F(BurstReadings, AnAdapterHasCoincidencesButNoStallShare) {
  fabric.node(kHostB.guid).capabilities = fake::kWideErrors;
  suspects[0].feeders = {kHostB};
  const Scrape scrape = watch();
  EXPECT_GT(while_feeder_waits(scrape, kToSelf, kHostB), 0.9);
  EXPECT_EQ(scrape.count("burst_peak_stall_ratio", at(kHostB)), 0U);
}

TEST_F(BurstReadings, OutlastAQuietWatchButNotTheirLife) {
  watch();
  loads.erase(kFeeder);
  Scrape scrape = watch();
  EXPECT_EQ(watches(scrape, "quiet"), 1);
  expect_resolved(scrape);

  suspects.clear();
  scrape = watch();
  EXPECT_EQ(scrape.count("burst_full_ratio"), 0U);
  EXPECT_TRUE(result<BurstReport>()->switches.empty());
}

TEST_F(BurstReadings, GoWithTheDiagnosis) {
  watch();
  publish<FabricCongestion>(nullptr);
  EXPECT_EQ(scrape("bursts").count("burst_full_ratio"), 0U);
  EXPECT_EQ(result<BurstReport>(), nullptr);
}

TEST_F(BurstReadings, AreDiscardedIfTheLidChangedHands) {
  meddle = [&](fake::Exchange&) {
    if (sent.size() == 500) {
      fabric.set_lid({kRight, 0}, fabric.port({kLeft, 0}).lid);
      fabric.set_lid({kLeft, 0}, 5);
    }
  };
  const Scrape scrape = watch();
  EXPECT_EQ(scrape.count("burst_full_ratio"), 0U);
  EXPECT_EQ(watches(scrape, "unanswered"), 1);
  EXPECT_EQ(early_runs_requested["topology"], 1);
}

}  // namespace
}  // namespace ibscope::test
