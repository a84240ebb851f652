#include "fabric/events/event_log.h"

#include <gtest/gtest.h>

#include "fabric/events/blind_spots.h"

namespace ibscope {
namespace {

using namespace std::chrono_literals;

class EventLogTest : public testing::Test {
 protected:
  void happen(Duration after, Guid first, size_t links = 1, const std::string& summary = {}) {
    now += std::chrono::duration_cast<WallTime::duration>(after);
    std::vector<Change> changes;
    changes.reserve(links);
    for (Guid guid = first; guid < first + links; ++guid) {
      changes.push_back({.subject = {guid, 1}, .first = now, .last = now, .summary = summary});
    }
    log.add(std::move(changes), now);
  }
  uint64_t total() const {
    uint64_t sum = 0;
    for (const auto& event : *log.events()) {
      for (const auto& [subject, change] : event->changes) {
        sum += change->count;
      }
    }
    return sum;
  }

  WallTime now = WallTime() + 24h;
  EventLog log;
};

TEST_F(EventLogTest, ALinkThatFlapsFastOrSlowlyTakesTenEventsAndLosesNoCount) {
  happen(1s, 1);
  for (int flap = 0; flap < 500; ++flap) {
    happen(10s, 2);
  }
  EXPECT_EQ(log.events()->size(), 2U);
  for (int flap = 0; flap < 500; ++flap) {
    happen(20min, 2);
  }
  EXPECT_EQ(log.events()->size(), 1 + EventLog::kMostOfOneSubject);
  EXPECT_EQ(log.events()->back()->changes.begin()->second->count, 1U);
  EXPECT_EQ(total(), 1001U);
  EXPECT_FALSE(log.dropped_until());
}

TEST_F(EventLogTest, ARackThatBootsHostByHostIsOneGroup) {
  for (Guid host = 0; host < 40; ++host) {
    happen(10s, 100 + 4 * host, 4);
  }
  EXPECT_EQ(log.events()->size(), 5U);
  happen(5min, 1);
  EXPECT_EQ(log.events()->back()->changes.size(), 1U);
  EXPECT_EQ(total(), 161U);
}

TEST_F(EventLogTest, AFullLogDropsTheOldestAndSaysUpToWhen) {
  happen(1s, 1);
  const WallTime oldest = now;
  happen(1h, 100, 8);
  for (Guid group = 1; group <= 4; ++group) {
    happen(1h, 1000 * group, 8, std::string(EventLog::kMostBytes / 30, 'x'));
  }
  EXPECT_EQ(log.events()->size(), 3U);
  EXPECT_EQ(log.dropped_until(), oldest + 2h);
  happen(1h, 1);
  EXPECT_EQ(log.events()->back()->id, 7U);
}

TEST_F(EventLogTest, RepeatsKeepTheLatestJobs) {
  Change change;
  for (size_t first = 0; first < 2 * Change::kMostJobs; first += 600) {
    NotedJobs jobs;
    for (size_t id = first; id < first + 700; ++id) {
      jobs.push_back(std::make_shared<const JobCopy>(JobCopy{std::to_string(id)}));
    }
    change.absorb({.jobs = jobs});
  }
  EXPECT_EQ(change.jobs.value().size(), Change::kMostJobs);
  EXPECT_EQ(change.jobs.value().front()->id, "1500");
}

TEST_F(EventLogTest, TooManyBlindSpotsAreJoinedAndNoneIsForgotten) {
  const WallTime start = now;
  BlindSpots blind(EventSource::kSweeps, start);
  for (int failure = 0; failure < 200; ++failure) {
    blind.note_absence();
    for (int sweep = 0; sweep < 2; ++sweep) {
      now += 1min;
      blind.note_result(now, now);
    }
  }
  EXPECT_EQ(blind.spots().size(), BlindSpots::kMostSpots);
  EXPECT_EQ(blind.spots().front().from, start);
  EXPECT_EQ(blind.spots().back().until, now - 1min);
}

}  // namespace
}  // namespace ibscope
