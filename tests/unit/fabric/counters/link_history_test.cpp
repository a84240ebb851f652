#include "fabric/counters/link_history.h"

#include <gtest/gtest.h>

namespace ibscope::test {
namespace {

TEST(SharedLinkHistory, IsCopiedOnlyWhenItChangesAndEarlierCopiesStayAsTheyWere) {
  const LinkHistory::Link link{"", {0x100, 1}};
  const TimePoint now;
  PortSample before;
  PortSample after;
  before.totals.set(Counter::kLinkDowned, 0);
  after.totals.set(Counter::kLinkDowned, 1);
  LinkHistory history;
  history.note(link, {{{&before, &after}, {}}}, true, now);
  const LinkHistory first = history.share();

  history.forget_old(now);
  history.note(link, {{{&after, &after}, {}}}, true, now);
  EXPECT_TRUE(history.has_open_outage(link, now));
  EXPECT_EQ(&history.share().links(), &first.links());

  history.note(link, {{{&before, &after}, {}}}, true, now);
  const LinkHistory second = history.share();
  history.forget_old(now + 2 * LinkHistory::kKeptFor);
  EXPECT_EQ(first.spells_of(link).front().drops(), 1U);
  EXPECT_EQ(second.spells_of(link).front().drops(), 2U);
  EXPECT_TRUE(history.links().empty());
}

}  // namespace
}  // namespace ibscope::test
