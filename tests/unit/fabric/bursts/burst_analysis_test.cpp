#include <gtest/gtest.h>

#include <random>

#include "fabric/bursts/analysis.h"
#include "tests/support/on_off.h"

namespace ibscope {
namespace {

using test::OnOff;

class BurstAnalysis : public testing::Test {
 protected:
  static constexpr Guid kSwitch = 1;
  static constexpr double kStep = 0.0045;

  struct Load {
    OnOff sending;
    OnOff waiting = {};
    double refresh = 0;
  };

  PortTrace read(PortId port, const Load& load) {
    PortTrace trace{port};
    const double offset = 0.0005 * static_cast<double>(ports_read_++ % 9);
    for (int round = 0; round < 222; ++round) {
      const double time = offset + round * kStep;
      const double seen = test::last_refresh(time + 0.3, load.refresh);
      const double error = jitter_ * std::uniform_real_distribution(-1.0, 1.0)(random_);
      trace.samples.push_back({.time = time + error,
                               .sending = load.sending.until(seen),
                               .waiting = load.waiting.until(seen),
                               .time_error = jitter_known_ ? std::abs(error) : 0});
    }
    return trace;
  }

  SwitchBursts analyse_exit(const Load& load) {
    return analyse_burst({.node = kSwitch, .exits = {read({kSwitch, 1}, load)}});
  }

  // Three exits with equal means. Only the first is full while the feeder waits.
  BurstTrace three_exits(double refresh = 0) {
    return {kSwitch,
            {read({2, 1}, {.sending = {0.3, 0.4}, .waiting = {0.7, 0.4}})},
            {read({kSwitch, 1}, {.sending = {1, 0.4}, .refresh = refresh}),
             read({kSwitch, 2}, {.sending = {1, 0.4, 0.1, 0.05}, .refresh = refresh}),
             read({kSwitch, 3}, {.sending = {0.4}, .waiting = {0.2}, .refresh = refresh})}};
  }

  double jitter_ = 0;
  bool jitter_known_ = false;

 private:
  size_t ports_read_ = 0;
  std::mt19937 random_{7};
};

TEST_F(BurstAnalysis, TellsApartExitsWithEqualMeans) {
  const SwitchBursts bursts = analyse_burst(three_exits());
  ASSERT_EQ(bursts.coincidences.size(), 3U);
  EXPECT_GT(bursts.coincidences[0].utilisation, 0.92);
  EXPECT_GT(bursts.coincidences[0].full_share, 0.8);
  EXPECT_LT(bursts.coincidences[1].utilisation, 0.02);
  EXPECT_NEAR(bursts.coincidences[2].utilisation, 0.4, 1e-6);
  EXPECT_NEAR(bursts.coincidences[2].stall_share.value_or(0), 0.2, 1e-6);
  EXPECT_EQ(bursts.coincidences[2].full_share, 0);

  ASSERT_EQ(bursts.ports.size(), 4U);
  EXPECT_NEAR(bursts.ports[0].peak_stall_share.value_or(0), 0.7, 1e-6);
  EXPECT_NEAR(bursts.ports[1].utilisation, 0.4, 0.01);
  EXPECT_NEAR(bursts.ports[1].peak_utilisation, 1, 1e-6);
  EXPECT_NEAR(bursts.ports[1].full_share, 0.4, 0.04);
  EXPECT_NEAR(bursts.ports[3].peak_utilisation, 0.4, 1e-6);
}

TEST_F(BurstAnalysis, TicksOfUnknownLengthServeAsWeights) {
  BurstTrace trace = three_exits();
  for (BurstSample& sample : trace.feeders[0].samples) {
    sample.wait_ticks = std::exchange(sample.waiting, std::nullopt).value_or(0) * 3e9;
  }
  const SwitchBursts bursts = analyse_burst(trace);
  EXPECT_GT(bursts.coincidences.at(0).utilisation, 0.92);
  EXPECT_FALSE(bursts.ports.at(0).peak_stall_share);
}

TEST_F(BurstAnalysis, AFeederThatHardlyWaitedHasNoCoincidences) {
  BurstTrace trace = three_exits();
  trace.feeders = {read({2, 1}, {.sending = {0.3}, .waiting = {0.001}})};
  EXPECT_TRUE(analyse_burst(trace).coincidences.empty());
}

TEST_F(BurstAnalysis, AnExitThatWasReadTooBrieflyIsLeftOut) {
  BurstTrace trace = three_exits();
  trace.exits[0].samples.resize(1);
  trace.exits[1].samples.resize(40);
  const SwitchBursts bursts = analyse_burst(trace);
  EXPECT_EQ(bursts.ports.size(), 3U);
  ASSERT_EQ(bursts.coincidences.size(), 1U);
  EXPECT_EQ(bursts.coincidences[0].exit.number, 3);
}

TEST_F(BurstAnalysis, SlowRefreshIsFoundAtAnyLoad) {
  for (const double refresh : {0.01, 0.02, 0.05, 0.25, 1.0}) {
    for (const double level : {0.1, 0.3, 0.6, 1.0}) {
      const SwitchBursts bursts = analyse_exit({.sending = {level}, .refresh = refresh});
      EXPECT_EQ(bursts.slow_nodes, std::vector{kSwitch}) << refresh << " s at " << level;
      EXPECT_TRUE(bursts.ports.empty());
    }
  }
}

TEST_F(BurstAnalysis, CountersThatStandStillShowNothing) {
  const SwitchBursts bursts = analyse_burst(three_exits(10));
  EXPECT_TRUE(bursts.coincidences.empty());
  EXPECT_TRUE(bursts.slow_nodes.empty());
  EXPECT_EQ(bursts.ports.size(), 1U);
}

TEST_F(BurstAnalysis, AFewJumpsThatMayBeBurstsOrAStaircaseShowNothing) {
  const SwitchBursts bursts = analyse_exit({.sending = {0.02}, .refresh = 0.2});
  EXPECT_TRUE(bursts.ports.empty());
  EXPECT_TRUE(bursts.slow_nodes.empty());
}

TEST_F(BurstAnalysis, ASlowFeederDoesNotCostTheOthers) {
  BurstTrace trace = three_exits();
  trace.feeders.push_back(read({3, 1}, {.sending = {0.3}, .waiting = {0.5}, .refresh = 0.1}));
  const SwitchBursts bursts = analyse_burst(trace);
  EXPECT_EQ(bursts.slow_nodes, std::vector<Guid>{3});
  EXPECT_EQ(bursts.coincidences.size(), 3U);
}

TEST_F(BurstAnalysis, RealBurstsAreNotTakenForSlowRefreshDespiteJitter) {
  for (const double jitter : {0.0, 0.0003, 0.0015}) {
    jitter_ = jitter;
    for (int size = 0; size < 40; ++size) {
      for (const double duty : {0.02, 0.1, 0.2, 0.5, 0.9, 1.0}) {
        const double period = 0.001 * std::pow(1.19, size);
        const SwitchBursts bursts = analyse_exit({.sending = {1, duty, period}});
        ASSERT_TRUE(bursts.slow_nodes.empty()) << period << " s, duty " << duty << ", jitter " << jitter;
        if (duty * period > kStep) {
          EXPECT_LE(bursts.ports.at(0).peak_utilisation, 1);
        }
      }
    }
  }
}

TEST_F(BurstAnalysis, OneStaleSpellMakesNeitherAPeakNorASlowNode) {
  PortTrace trace = read({kSwitch, 1}, {.sending = {0.4}});
  for (size_t stale = 100; stale < 105; ++stale) {
    trace.samples[stale].sending = trace.samples[99].sending;
  }
  EXPECT_NEAR(analyse_burst({.node = kSwitch, .exits = {trace}}).ports.at(0).peak_utilisation, 0.4, 1e-6);
}

TEST_F(BurstAnalysis, SlowRepliesMakeNoPeakOnASteadyPort) {
  jitter_ = 0.0015;
  jitter_known_ = true;
  const PortPeaks peaks = analyse_exit({.sending = {0.6}}).ports.at(0);
  EXPECT_NEAR(peaks.peak_utilisation, 0.6, 0.01);
  EXPECT_LT(peaks.full_share, 0.05);
}

}  // namespace
}  // namespace ibscope
