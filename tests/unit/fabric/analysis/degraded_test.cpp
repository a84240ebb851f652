#include "fabric/analysis/degraded.h"

#include <gtest/gtest.h>

#include "tests/support/sketch.h"

namespace ibscope {
namespace {

class DegradedLinks : public testing::Test {
 protected:
  using Reasons = std::map<PortId, std::string>;
  static constexpr LinkRate kEdr{Speed::kEdr, 4};

  DegradedLinks() { sketch.add_pod("", 3, 3, 2); }

  static Reasons reasons_in(const Topology& topology) {
    const std::vector<Degradation> found = find_degraded_links(topology, find_tiers(topology));
    Reasons reasons;
    for (size_t port = 0; port < found.size(); ++port) {
      if (const Degradation& link = found[port]) {
        reasons[topology.ports()[port].id] =
            std::string(link.width ? "width " : "") + (link.speed ? "speed " : "") +
            (link.slower_than_siblings ? "siblings " : "") + to_string(link.proper_rate);
      }
    }
    return reasons;
  }

  Reasons reasons() const { return reasons_in(sketch.topology()); }
  Reasons both_ends(PortId id, const std::string& text) { return {{id, text}, {sketch.peer(id).id, text}}; }
  void retrain(PortId id, LinkRate rate) { sketch.port(id).rate = sketch.peer(id).rate = rate; }

  void retrain_hosts(LinkRate rate) {
    for (const char* leaf : {"leaf0", "leaf1", "leaf2"}) {
      retrain(sketch.id(leaf, 4), rate);
      retrain(sketch.id(leaf, 5), rate);
    }
  }

  test::Sketch sketch;
};

TEST_F(DegradedLinks, RunBelowWhatBothEndsHaveEnabled) {
  const PortId uplink = sketch.id("leaf0", 1);
  EXPECT_EQ(reasons(), Reasons{});
  retrain(uplink, {Speed::kHdr, 1});
  EXPECT_EQ(reasons(), both_ends(uplink, "width 4xHDR"));
  retrain(uplink, kEdr);
  EXPECT_EQ(reasons(), both_ends(uplink, "speed 4xHDR"));
  retrain(uplink, {Speed::kSdr, 2});
  EXPECT_EQ(reasons(), both_ends(uplink, "width speed 4xHDR"));
}

TEST_F(DegradedLinks, AreNotOlderHostsOrSplitPorts) {
  for (const LinkRate rate : {kEdr, LinkRate{Speed::kHdr, 2}}) {
    const PortId host = sketch.attach(to_string(rate), NodeKind::kAdapter, "leaf0", rate);
    sketch.peer(host).enabled = {0x7F, 0x16};
  }
  EXPECT_EQ(reasons(), Reasons{});
}

TEST_F(DegradedLinks, AreNotTheHalfRateAtWhichMostOfAModelRun) {
  const PortId odd = sketch.id("leaf0", 4);
  for (const LinkRate rate : {kEdr, LinkRate{Speed::kHdr, 2}}) {
    retrain_hosts(rate);
    EXPECT_EQ(reasons(), Reasons{});
    retrain(odd, {Speed::kHdr, 1});
    EXPECT_EQ(reasons(), both_ends(odd, "width 4xHDR"));
  }
  retrain(odd, kEdr);
  EXPECT_EQ(reasons(), both_ends(odd, "speed 4xHDR"));
}

TEST_F(DegradedLinks, IncludeAWholeModelAtARateThatNoCardExplains) {
  for (const LinkRate rate : {LinkRate{Speed::kSdr, 1}, {Speed::kFdr, 4}, {Speed::kEdr, 2}}) {
    retrain_hosts(rate);
    EXPECT_EQ(reasons().size(), 12) << to_string(rate);
  }
}

TEST_F(DegradedLinks, IncludeTheOnlyAdapterOfItsModelAtHalfRate) {
  sketch.node("storage").device_id = 0x1021;
  const PortId port = sketch.attach("storage", NodeKind::kAdapter, "leaf0");
  retrain(port, kEdr);
  EXPECT_EQ(reasons(), both_ends(port, "speed 4xHDR"));
}

TEST_F(DegradedLinks, NeedKnownSettingsAndALinkThatIsUp) {
  const PortId host = sketch.id("leaf0", 4);
  retrain(host, kEdr);
  const Topology before = sketch.topology();
  sketch.port(host).enabled = {};
  EXPECT_EQ(reasons(), Reasons{});
  sketch.unlink(host);
  EXPECT_EQ(reasons_in(sketch.after(before)), Reasons{});
}

TEST_F(DegradedLinks, IncludeOneThatIsHeldBelowItsSiblings) {
  const PortId slow = sketch.link("leaf0", "spine0", kEdr);
  EXPECT_EQ(reasons(), both_ends(slow, "siblings 4xHDR"));
}

TEST_F(DegradedLinks, NeedMostSiblingsToBeFaster) {
  for (int cable = 0; cable < 3; ++cable) {
    sketch.link("leaf0", "spine0", kEdr);
  }
  EXPECT_EQ(reasons(), Reasons{});
}

TEST_F(DegradedLinks, AreNotLinksToAnOlderSwitchOrLoopbacks) {
  sketch.node("old leaf").device_id = 0xcb20;
  sketch.add_hosts("old leaf", 2);
  sketch.link("old leaf", "spine0", kEdr);
  for (const LinkRate rate : {test::Sketch::kHdr, test::Sketch::kHdr, kEdr}) {
    sketch.link("leaf1", "leaf1", rate);
  }
  EXPECT_EQ(reasons(), Reasons{});
}

TEST_F(DegradedLinks, AreNotATierThatIsSlowerThroughout) {
  sketch = test::Sketch::three_tiers(2);
  for (const char* spine : {"aspine0", "aspine1", "bspine0", "bspine1"}) {
    for (const int number : {4, 5}) {
      retrain(sketch.id(spine, number), kEdr);
      sketch.port(sketch.id(spine, number)).enabled = {};
    }
  }
  EXPECT_EQ(reasons(), Reasons{});
}

}  // namespace
}  // namespace ibscope
