#include "fabric/jobs/held_time.h"

#include <gtest/gtest.h>

#include "tests/support/staged_roots.h"

namespace ibscope::test {
namespace {

using namespace std::chrono_literals;

class HeldTimeTest : public testing::Test, protected StagedRoots {
 protected:
  using Seconds = std::map<std::string, double>;

  HeldTimeTest() {
    run({{.id = "1", .hosts = {"n1", "n2"}}, {.id = "2", .hosts = {"n3"}}, {.id = "3", .hosts = {"n4"}}});
  }

  // Ten seconds under the roots added since the last call.
  Seconds sweep(HeldTime& held) {
    now += 10s;
    held.forget_ended(*jobs);
    held.add(*fabric, rates, roots, *jobs, 10s, now);
    roots.clear();
    Seconds seconds;
    for (const auto& [job, account] : held.accounts()) {
      seconds[job] = account.seconds;
    }
    return seconds;
  }
  double part(const HeldTime& held, const std::string& job, int port_of_right) const {
    return held.accounts().at(job).by_root.at(id(port("right", port_of_right))).seconds;
  }

  TimePoint now = {};
};

TEST_F(HeldTimeTest, AJobWaitsForItsSlowestHostAndRootsShareThatTime) {
  HeldTime held(10);
  add_incast("n7", {{"n1", 0.5}, {"n2", 0.25}});
  EXPECT_EQ(sweep(held), (Seconds{{"1", 5}, {"2", 0}, {"3", 0}}));
  add_incast("n7", {{"n1", 0.75}});
  add_incast("n8", {{"n2", 0.5}});
  EXPECT_EQ(sweep(held).at("1"), 12.5);
  EXPECT_EQ(part(held, "1", 1), 9.5);
  EXPECT_EQ(part(held, "1", 2), 3);
}

TEST_F(HeldTimeTest, RootsAddUpOnOneHostButNotPastAllTheTime) {
  HeldTime held(10);
  add_incast("n7", {{"n3", 0.25}, {"n4", 0.75}});
  add_incast("n8", {{"n3", 0.25}, {"n4", 0.75}});
  EXPECT_EQ(sweep(held), (Seconds{{"1", 0}, {"2", 5}, {"3", 10}}));
}

TEST_F(HeldTimeTest, AnUnknownTimeIsNotZero) {
  HeldTime held(10);
  rates.ports[port("n2")] = {};
  add_incast("n7", {{"n3", std::nullopt}});
  add_incast("n8", {{"n4"}}).suspected = true;
  EXPECT_EQ(sweep(held), Seconds());
  EXPECT_EQ(sweep(held), Seconds());
  run({{.id = "4", .hosts = {"elsewhere"}}, {.id = "5", .hosts = {"n3"}}});
  EXPECT_EQ(sweep(held), (Seconds{{"5", 0}}));
}

TEST_F(HeldTimeTest, AJobBehindARootThatNamesNoSenderIsNotAtZero) {
  HeldTime held(10);
  add_incast("n7", {}).victims = {{.port = port("left", 7), .end_nodes = {node("n3")}}};
  EXPECT_EQ(sweep(held), (Seconds{{"1", 0}, {"3", 0}}));
}

TEST_F(HeldTimeTest, AJobThatIsHeldUpTakesTheRoomOfOneThatIsNot) {
  HeldTime held(1);
  EXPECT_EQ(sweep(held), (Seconds{{"1", 0}}));
  add_incast("n7", {{"n4"}});
  EXPECT_EQ(sweep(held), (Seconds{{"3", 5}}));
  EXPECT_EQ(held.omitted_jobs().entries, 2);
  EXPECT_EQ(held.omitted_jobs().seconds, 0);
}

TEST_F(HeldTimeTest, WhatDoesNotFitIsCountedAndAnEndedJobFreesItsRoom) {
  HeldTime held(1);
  add_incast("n7", {{"n1"}, {"n3", 0.25}});
  sweep(held);
  add_incast("n8", {{"n1"}});
  EXPECT_EQ(sweep(held), (Seconds{{"1", 10}}));
  EXPECT_EQ(held.omitted_jobs().seconds, 2.5);
  EXPECT_EQ(held.omitted_parts().seconds, 7.5);
  EXPECT_EQ(held.omitted_parts().entries, 1);

  run({{.id = "2", .hosts = {"n3"}}});
  EXPECT_EQ(sweep(held), Seconds());
  add_incast("n8", {{"n3"}});
  EXPECT_EQ(sweep(held), (Seconds{{"2", 5}}));
  EXPECT_EQ(part(held, "2", 2), 5);
}

TEST_F(HeldTimeTest, ARootThatHasLongBeenIdleGivesWayToANewOne) {
  HeldTime held(1);
  add_incast("n7", {{"n1"}});
  sweep(held);
  now += 1h;
  add_incast("n8", {{"n1"}});
  EXPECT_EQ(sweep(held).at("1"), 10);
  EXPECT_EQ(held.accounts().at("1").by_root.size(), 1);
  EXPECT_EQ(part(held, "1", 2), 5);
}

}  // namespace
}  // namespace ibscope::test
