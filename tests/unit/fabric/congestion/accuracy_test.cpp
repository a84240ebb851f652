#include <gtest/gtest.h>

#include "lab/packets/trial.h"

namespace ibscope::packets {
namespace {

// The floors lie under the figures of docs/validation.md, for the smaller sample.
class SlowCongestionAccuracy : public testing::TestWithParam<Traffic> {};

TEST_P(SlowCongestionAccuracy, KeepsItsFigures) {
  const Scores scores =
      run_trial({.first_seed = kFirstReportedSeed, .scenarios = 300, .traffic = GetParam()});
  const Score& means = scores.means;
  EXPECT_GE(means.precision.value(), 0.91);
  EXPECT_GE(means.recall.value(), 0.64);
  EXPECT_GE(means.recall_of_severe.value(), 0.8);
  EXPECT_GE(means.worst_root.value(), 0.8);
  EXPECT_LE(means.healthy_alarmed.value(), 0.15);
  EXPECT_GE(means.cause.value(), 0.95);
  EXPECT_EQ(means.recall_by_cause.size(), 6);
  EXPECT_GE(means.readable_named.value(), 0.8);
  EXPECT_GE(means.named_throttled.value(), 0.8);
  EXPECT_GE(scores.bursts.precision.value(), 0.92);
  EXPECT_GE(scores.bursts.recall.value(), means.recall.value() + 0.02);
}

INSTANTIATE_TEST_SUITE_P(SlowTraffic, SlowCongestionAccuracy,
                         testing::Values(Traffic::kSteady, Traffic::kPaused));

}  // namespace
}  // namespace ibscope::packets
