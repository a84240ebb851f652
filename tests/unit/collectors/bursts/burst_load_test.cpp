#include "bursty_fabric.h"
#include "support/error.h"

namespace ibscope::test {
namespace {

using namespace std::chrono_literals;

class BurstLoad : public BurstyFabric {
 protected:
  size_t most_in_a_second() const {
    size_t most = 0;
    for (size_t first = 0, last = 0; last < sent.size(); ++last) {
      while (sent[last].time - sent[first].time >= 1s) {
        ++first;
      }
      most = std::max(most, last - first + 1);
    }
    return most;
  }

  void suspect_both_switches() {
    suspects = {{kLeft, {kFeeder, kHostB}, {kToSelf, kToHostB}},
                {kRight, {kTrunk, kHostC}, {kToHostC, kFeeder}}};
  }
};

TEST_F(BurstLoad, IsNothingWithoutSuspects) {
  suspects.clear();
  EXPECT_EQ(watch().value("burst_mads_total"), 0);
  EXPECT_TRUE(sent.empty());
}

TEST_F(BurstLoad, KeepsToTheBudgetOverSeveralWatches) {
  suspect_both_switches();
  const Scrape scrape = watch();
  EXPECT_LE(most_in_a_second(), 2000U);
  EXPECT_GE(most_in_a_second(), 1980U);
  EXPECT_EQ(scrape.value("burst_mads_total"), std::count_if(sent.begin(), sent.end(), [](const Sent& mad) {
              return mad.mad_class == MadClass::kPerf;
            }));
}

TEST_F(BurstLoad, KeepsToALowerBudgetDespiteRedirects) {
  std::vector<TimePoint> redirected;
  fabric.on_reply = [&](fake::Exchange& exchange) {
    if (exchange.mad_class() == MadClass::kPerf && exchange.node->guid == kLeft &&
        exchange.address.queue_pair == 1) {
      redirected.push_back(clock.now());
      std::ranges::fill(exchange.reply_data(), 0);
      exchange.set_status(0x02);
      write_be(exchange.reply_data(), 28, exchange.address.lid);
      write_be<uint32_t>(exchange.reply_data(), 32, 7);
      write_be(exchange.reply_data(), 36, exchange.address.q_key);
    }
  };
  EXPECT_GT(while_feeder_waits(watch({{"collector.bursts.budget", "500"}}), kToHostB), 0.8);
  EXPECT_LE(most_in_a_second(), 500U);
  EXPECT_EQ(std::ranges::count_if(redirected, [&](TimePoint time) { return time >= watch_start; }), 1);
}

TEST_F(BurstLoad, TakesHalfOfAnOverallRateLimit) {
  mad_settings.mads_per_second = 600;
  EXPECT_EQ(watches(watch(), "resolved"), 1);
  EXPECT_LE(most_in_a_second(), 300U);
}

TEST_F(BurstLoad, IsNothingIfTheLimitAllowsTooFewReadings) {
  mad_settings.mads_per_second = 50;
  watch();
  EXPECT_TRUE(sent.empty());
}

TEST_F(BurstLoad, IsOneMadAtATimeHoweverSlowTheSwitch) {
  fabric.service_time = 3ms;
  EXPECT_EQ(watches(watch(), "resolved"), 1);
  EXPECT_EQ(std::ranges::count_if(sent, &Sent::node_was_busy), 0);
}

TEST_F(BurstLoad, EndsHalfwayToTheNextSweep) {
  suspect_both_switches();
  EXPECT_EQ(watches(watch({}, 1s), "resolved"), 1);
  EXPECT_LT(clock.now() - watch_start, 510ms);
}

TEST_F(BurstLoad, IsNothingIfTheNextSweepIsNear) {
  watch({}, 400ms);
  EXPECT_TRUE(sent.empty());
}

TEST_F(BurstLoad, EndsBeforeTheNextSweepThoughSmpsAreIgnored) {
  meddle = [](fake::Exchange& exchange) { exchange.lost = exchange.mad_class() == MadClass::kSubnet; };
  EXPECT_EQ(watches(watch({}, 1s), "unanswered"), 1);
  EXPECT_LE(clock.now() - watch_start, 1s);
}

TEST_F(BurstLoad, WaitsOutALostMadBeforeAskingThatNodeAgain) {
  TimePoint lost_at;
  meddle = [&](fake::Exchange& exchange) {
    if (exchange.node->guid == kLeft && sent_to(kLeft) == 300) {
      exchange.lost = true;
      lost_at = clock.now();
    }
  };
  EXPECT_GT(watch().value("burst_full_ratio", at(kToHostB)), 0.3);
  const auto next =
      std::ranges::find_if(sent, [&](const Sent& mad) { return mad.node == kLeft && mad.time > lost_at; });
  ASSERT_NE(next, sent.end());
  EXPECT_GE(next->time - lost_at, mad_settings.timeout);
}

TEST_F(BurstLoad, BacksOffFromAFeederThatIgnoresWatchesAndReadsTheOthers) {
  suspects[0].feeders.push_back(kHostB);
  meddle = [](fake::Exchange& exchange) { exchange.lost = exchange.node->guid == kHostB.guid; };
  for (const size_t expected : {2U, 2U, 0U}) {
    EXPECT_GT(while_feeder_waits(watch(), kToHostB), 0.9);
    EXPECT_EQ(sent_to(kHostB.guid), expected);
  }
}

TEST_F(BurstLoad, SparesASwitchThatTheSweepCouldNotRead) {
  watch();
  fabric.node(kLeft).silent = true;
  watch();
  EXPECT_TRUE(sent.empty());
}

TEST_F(BurstLoad, IsSharedInTurnsWithTheWorstSuspectEveryOtherTime) {
  constexpr Guid kThird = 0x3000;
  fabric.add_switch(kThird, "third", 8);
  fabric.link({kRight, 7}, {kThird, 7});
  suspect_both_switches();
  suspects.push_back({kThird, {{kRight, 7}}, {{kThird, 7}}});
  for (const Guid expected : {kLeft, kRight, kLeft, kThird, kLeft, kRight}) {
    watch({{"collector.bursts.max-switches", "1"}});
    EXPECT_EQ(result<BurstReport>()->switches.at(0).node, expected);
  }
}

TEST_F(BurstLoad, AWatchCannotBeMadeEndless) {
  EXPECT_THROW(start(collectors::bursts_collector(), {{"collector.bursts.duration", "1m"}}), Error);
}

}  // namespace
}  // namespace ibscope::test
