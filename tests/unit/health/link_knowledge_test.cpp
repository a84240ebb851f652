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
    walked(20s);
  }

  // A walk of five seconds ended this long ago.
  void walked(Duration ago) {
    walks().age = ago;
    give("topology", LastWalk{state.now - ago - 5s});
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
  walked(181s);
  EXPECT_EQ(report().status, Severity::kUnknown);
  EXPECT_EQ(report().summary,
            "Cannot check links: they were last seen 186 s ago, and the links collector is off.");
}

TEST_F(LinkKnowledge, AnOldWalkIsOkWhileTheLinksAreFollowed) {
  walked(1h);
  give_sweep();
  give("links", LinkReadings{.confirmed = state.now});
  EXPECT_EQ(links_alone().status, Severity::kNote);

  give("links", LinkReadings{.confirmed = state.now - 10min});
  EXPECT_EQ(links_alone().summary,
            "Cannot check links: they were last seen 600 s ago, and sweeps do not reach every switch.");

  state.collectors.back().failure = "a switch is silent";
  EXPECT_EQ(links_alone().summary, "Cannot check links: a switch is silent.");
}

TEST_F(LinkKnowledge, ATopologyFromAFileHasNoAgeAndTheReportSaysSo) {
  std::vector<Port> ports = sketch.topology().ports();
  for (Port& port : ports) {
    port.state = PortState::kUnknown;
  }
  give_topology({sketch.topology().nodes(), ports});
  state.results.put(typeid(LastWalk), nullptr);

  EXPECT_EQ(report().links_age_seconds, std::nullopt);
  EXPECT_EQ(kinds(), Kinds{"links_from_file"});
}

}  // namespace
}  // namespace ibscope::test
