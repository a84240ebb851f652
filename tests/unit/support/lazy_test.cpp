#include "support/lazy.h"

#include <gtest/gtest.h>

namespace ibscope::test {
namespace {

TEST(LazyValue, IsWorkedOutOnceAndAgainForACopy) {
  int calls = 0;
  const auto work_out = [&] { return ++calls; };
  const Lazy<int> lazy;
  EXPECT_EQ(lazy.get(work_out), 1);
  EXPECT_EQ(lazy.get(work_out), 1);
  EXPECT_EQ(Lazy<int>(lazy).get(work_out), 2);
}

}  // namespace
}  // namespace ibscope::test
