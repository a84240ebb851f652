#include "exporter/http/basic_auth.h"

#include <gtest/gtest.h>

#include <atomic>
#include <thread>
#include <vector>

namespace ibscope::http {
namespace {

using Verdict = PasswordChecker::Verdict;

std::atomic<int> comparisons;
std::mutex comparison_hold;

// Here a password is its own hash.
bool counted_comparison(const std::string& password, const std::string& hash) {
  ++comparisons;
  const std::lock_guard lock(comparison_hold);
  return password == hash;
}

class PasswordCheckerTest : public testing::Test {
 protected:
  PasswordCheckerTest() { comparisons = 0; }
  Verdict check(const std::string& user, const std::string& password) {
    return checker.check({user, password}, {{"alice", "right"}});
  }

  PasswordChecker checker{counted_comparison};
};

TEST(BasicAuth, ReadsOnlyWellFormedHeaders) {
  const Credentials credentials = parse_basic_authorization("bAsIc  YTpiOmM=").value();
  EXPECT_EQ(credentials.user + ' ' + credentials.password, "a b:c");
  for (const char* bad : {"", "Basic ", "Basic ====", "Bearer YTpi", "Basic YWJj", "Basic YTp", "Basic Y=pi",
                          "Basic YTpiAGM="}) {
    EXPECT_FALSE(parse_basic_authorization(bad)) << bad;
  }
}

TEST_F(PasswordCheckerTest, AnUnknownUserCostsAComparisonAndNeverPasses) {
  EXPECT_EQ(check("nobody", "right"), Verdict::kWrong);
  EXPECT_EQ(check("nobody", "right"), Verdict::kWrong);
  EXPECT_EQ(comparisons, 1);
}

TEST_F(PasswordCheckerTest, GuessesPushNoRightPasswordOut) {
  EXPECT_EQ(check("alice", "right"), Verdict::kRight);
  for (size_t guess = 0; guess < 8 * PasswordChecker::kMostRemembered; ++guess) {
    ASSERT_EQ(check("alice", std::to_string(guess)), Verdict::kWrong);
  }
  comparisons = 0;
  EXPECT_EQ(check("alice", "right"), Verdict::kRight);
  EXPECT_EQ(comparisons, 0);
  EXPECT_EQ(checker.check({"alice", "right"}, {{"alice", "changed"}}), Verdict::kWrong);
}

TEST_F(PasswordCheckerTest, AKnownPasswordPassesWhileGuessesQueue) {
  check("alice", "right");
  std::promise<void> queue_is_full;
  std::vector<std::jthread> guessers;
  const std::lock_guard hold(comparison_hold);
  for (size_t guess = 0; guess <= PasswordChecker::kMostPending; ++guess) {
    guessers.emplace_back([&, guess] {
      if (check("alice", std::to_string(guess)) == Verdict::kTooManyGuesses) {
        queue_is_full.set_value();
      }
    });
  }
  ASSERT_EQ(queue_is_full.get_future().wait_for(std::chrono::minutes(1)), std::future_status::ready);
  EXPECT_EQ(check("alice", "right"), Verdict::kRight);
  EXPECT_LE(comparisons, 2);
}

}  // namespace
}  // namespace ibscope::http
