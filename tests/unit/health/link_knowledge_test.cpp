#include "fabric/links/link_readings.h"
#include "staged_state.h"

namespace ibscope::test {
namespace {

using namespace std::chrono_literals;
using health::Severity;

class LinkKnowledge : public StagedState {
 protected:
  LinkKnowledge() {
    give_topology(sketch.topology());
    walks().interval = 1min;
    walks().age = 20s;
    walks().last_success_took = 5s;
  }

  health::CollectorStatus& walks() { return state.collectors.front(); }
  health::Report links_alone() const { return report({.skipped = {"errors", "counters"}}); }
};

TEST_F(LinkKnowledge, IsAsOldAsTheStartOfTheWalkOrOfTheLastSweepThatConfirmedIt) {
  EXPECT_EQ(report().links_age_seconds, 25);
  give_sweep();
  give("links", LinkReadings{.confirmed = state.now - 3s});
  EXPECT_EQ(report().links_age_seconds, 3);
}

TEST_F(LinkKnowledge, AWalkOlderThanThreeIntervalsIsNotOkHoweverLongItsResultIsKept) {
  EXPECT_EQ(report().status, Severity::kNote);
  walks().age = 181s;
  EXPECT_EQ(report().status, Severity::kUnknown);
  EXPECT_EQ(report().summary,
            "Cannot check links: the last walk was 181 s ago, and the links collector is off.");
}

TEST_F(LinkKnowledge, AnOldWalkIsOkWhileTheLinksAreFollowed) {
  walks().age = 1h;
  give_sweep();
  give("links", LinkReadings{.confirmed = state.now});
  EXPECT_EQ(links_alone().status, Severity::kNote);

  state.collectors.back().failure = "a switch is silent";
  EXPECT_EQ(links_alone().summary, "Cannot check links: a switch is silent.");
}

TEST_F(LinkKnowledge, ATopologyFromAFileHasNoAgeAndTheReportSaysSo) {
  std::vector<Port> ports = sketch.topology().ports();
  for (Port& port : ports) {
    port.state = PortState::kUnknown;
  }
  give_topology({sketch.topology().nodes(), ports});

  EXPECT_EQ(report().links_age_seconds, std::nullopt);
  EXPECT_EQ(kinds(), Kinds{"links_from_file"});
}

}  // namespace
}  // namespace ibscope::test
