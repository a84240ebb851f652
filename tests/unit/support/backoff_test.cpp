#include "support/backoff.h"

#include <gtest/gtest.h>

namespace ibscope {
namespace {

using namespace std::chrono_literals;

TEST(Backoff, ForgivesThenDoublesUpToItsLongestPause) {
  const Backoff::Policy policy{.first = 30s, .longest = 100s, .failures_forgiven = 2};
  const TimePoint now{1h};
  Backoff backoff;
  for (const Duration pause : {0s, 0s, 30s, 60s, 100s, 100s}) {
    backoff.fail(now, policy);
    EXPECT_FALSE(backoff.is_due(now + pause - 1ns));
    EXPECT_TRUE(backoff.is_due(now + pause));
  }
  EXPECT_EQ(policy.pause_after(UINT_MAX), 100s);

  backoff.end_pause();
  EXPECT_TRUE(backoff.is_due(now));
  backoff.fail(now, policy);
  EXPECT_EQ(backoff.next_try(), now + 100s);

  backoff.reset();
  backoff.fail(now, policy);
  EXPECT_TRUE(backoff.is_due(now));
}

}  // namespace
}  // namespace ibscope
