#include "fabric/analysis/tiers.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "fabric/formats/saved_topology.h"
#include "tests/support/files.h"
#include "tests/support/sketch.h"

namespace ibscope {
namespace {

using test::Sketch;
using SwitchesByTier = std::map<std::string_view, int>;

// The switches whose name does not hold the name of their tier.
std::string misplaced_switches(const Topology& topology) {
  const std::vector<Tier> tiers = find_tiers(topology);
  std::string misplaced;
  for (size_t index = 0; index < tiers.size(); ++index) {
    const Node& node = topology.nodes()[index];
    if (node.is_switch() != (tiers[index] != kNoTier) ||
        node.name.find(tier_name(tiers[index])) == std::string::npos) {
      misplaced += fmt::format("{} is in tier {}; ", node.name, tiers[index]);
    }
  }
  return misplaced;
}

SwitchesByTier switches_by_tier(const Topology& topology) {
  const std::vector<Tier> tiers = find_tiers(topology);
  SwitchesByTier counts;
  for (size_t index = 0; index < tiers.size(); ++index) {
    if (topology.nodes()[index].is_switch()) {
      ++counts[tier_name(tiers[index])];
    }
  }
  return counts;
}

TEST(Tiers, OneOrTwoSwitchesWithHostsAreLeaves) {
  EXPECT_TRUE(find_tiers({}).empty());
  Sketch sketch;
  sketch.add_hosts("leaf0", 10);
  sketch.link("leaf0", "leaf0");
  EXPECT_EQ(misplaced_switches(sketch.topology()), "");
  sketch.link("leaf0", "leaf1");
  sketch.add_hosts("leaf1", 2);
  EXPECT_EQ(misplaced_switches(sketch.topology()), "");
}

TEST(Tiers, AggregationNodesAndRoutersAreNotHosts) {
  Sketch sketch;
  sketch.add_pod("", 2, 2, 1);
  for (const std::string spine : {"spine0", "spine1"}) {
    sketch.attach("engine of " + spine, NodeKind::kAggregation, spine);
    sketch.attach("router of " + spine, NodeKind::kRouter, spine);
  }
  const Topology topology = sketch.topology();
  EXPECT_EQ(misplaced_switches(topology), "");
  EXPECT_TRUE(find_hosts_above_leaves(topology, find_tiers(topology)).empty());
}

TEST(Tiers, HostsOnSpinesAndCoresAreReportedAndMoveNothing) {
  Sketch sketch = Sketch::three_tiers(3);
  sketch.add_hosts("aspine0", 6);
  sketch.add_hosts("core1.1", 2);
  const Topology topology = sketch.topology();
  EXPECT_EQ(misplaced_switches(topology), "");
  EXPECT_EQ(find_hosts_above_leaves(topology, find_tiers(topology)).size(), 8);
}

TEST(Tiers, HoldWhicheverLeavesHaveNoHosts) {
  for (unsigned without = 0; without < 63; ++without) {
    Sketch sketch = Sketch::three_tiers(2);
    for (unsigned leaf = 0; leaf < 6; ++leaf) {
      if ((without >> leaf & 1U) != 0) {
        sketch.power_off_hosts(fmt::format("{}leaf{}", leaf < 3 ? 'a' : 'b', leaf % 3));
      }
    }
    EXPECT_EQ(misplaced_switches(sketch.topology()), "") << without;
  }
}

TEST(Tiers, HoldWithAnyOneCableDeadFromTheStart) {
  const Sketch whole = Sketch::three_tiers(3);
  const Topology topology = whole.topology();
  for (const Port& port : topology.ports()) {
    Sketch sketch = whole;
    sketch.unlink(port.id);
    EXPECT_EQ(misplaced_switches(sketch.topology()), "") << to_string(port.id);
  }
}

TEST(Tiers, HoldThroughAnyRememberedFaults) {
  Sketch sketch = Sketch::three_tiers(2);
  const Topology whole = sketch.topology();
  std::vector<Port> ports = whole.ports();
  std::shuffle(ports.begin(), ports.end(), std::mt19937(1));
  for (const Port& port : ports) {
    if (sketch.port(port.id).peer) {
      sketch.unlink(port.id);
      EXPECT_EQ(find_tiers(sketch.after(whole)), find_tiers(whole));
    }
  }
}

TEST(Tiers, AllowAFewOddCables) {
  Sketch sketch = Sketch::three_tiers(3);
  sketch.link("aleaf0", "aleaf1");
  sketch.link("aspine0", "aspine1");
  sketch.link("aleaf2", "bspine0");
  sketch.link("leaf on a top switch", "core0.0");
  sketch.add_hosts("leaf on a top switch", 1);
  sketch.link("chained leaf", "bleaf0");
  sketch.add_hosts("chained leaf", 1);
  sketch.power_off_hosts("cleaf1");
  sketch.link("cleaf0", "cleaf1");
  EXPECT_EQ(misplaced_switches(sketch.topology()), "");
}

TEST(Tiers, OfADirectorAllowASmallEdgeAndAnUnusedLineBoard) {
  Sketch sketch;
  sketch.add_pod("a", 2, 2, 4);
  sketch.add_pod("b", 2, 2, 4);
  for (const char* board : {"aspine0", "aspine1", "bspine0", "bspine1", "unused spine"}) {
    sketch.link(board, "core0");
    sketch.link(board, "core1");
  }
  sketch.link("small leaf", "aspine1");
  sketch.link("small leaf", "bspine0");
  EXPECT_EQ(misplaced_switches(sketch.topology()), "");
  sketch.add_hosts("small leaf", 1);
  EXPECT_EQ(misplaced_switches(sketch.topology()), "");
}

TEST(Tiers, HoldWithEdgeSwitchesChainedToLeaves) {
  Sketch sketch;
  sketch.add_pod("", 4, 2, 4);
  sketch.add_pod("", 4, 2, 0);
  sketch.link("old leaf", "leaf0");
  sketch.link("old leaf", "leaf1");
  sketch.add_hosts("old leaf", 1);
  sketch.link("leaf behind it", "old leaf");
  sketch.add_hosts("leaf behind it", 6);
  sketch.link("chained leaf", "leaf2");
  sketch.add_hosts("chained leaf", 6);
  EXPECT_EQ(misplaced_switches(sketch.topology()), "");
}

TEST(Tiers, GoOnAboveTheThird) {
  Sketch sketch;
  for (int pod = 0; pod < 4; ++pod) {
    sketch.add_pod(std::to_string(pod), 2, 1, 2);
    sketch.link(fmt::format("{}spine0", pod), fmt::format("core{}", pod / 2));
  }
  sketch.link("core0", "top core");
  sketch.link("core1", "top core");
  const Topology topology = sketch.topology();
  EXPECT_EQ(misplaced_switches(topology), "");
  EXPECT_EQ(find_tiers(topology).at(topology.find_node(sketch.node("top core").guid).value()), 4);
}

TEST(Tiers, NeedNoCoreThatReachesEveryPod) {
  Sketch sketch;
  for (int pod = 0; pod < 5; ++pod) {
    sketch.add_pod(std::to_string(pod), 2, 1, 2);
    for (int other = 0; other < pod; ++other) {
      sketch.link(fmt::format("{}spine0", pod), fmt::format("core{}.{}", pod, other));
      sketch.link(fmt::format("{}spine0", other), fmt::format("core{}.{}", pod, other));
    }
  }
  EXPECT_EQ(misplaced_switches(sketch.topology()), "");
}

TEST(Tiers, ATorusHasNoneHoweverItsHostsAreSpread) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    std::mt19937 random(seed);
    const unsigned side = 4 + seed % 4;
    Sketch sketch;
    const auto name = [&](unsigned x, unsigned y) { return fmt::format("{},{}", x % side, y % side); };
    for (unsigned cell = 0; cell < side * side; ++cell) {
      const unsigned x = cell / side;
      sketch.link(name(x, cell), name(x + 1, cell));
      sketch.link(name(x, cell), name(x, cell + 1));
      sketch.add_hosts(name(x, cell), seed < 4 ? 4 : static_cast<int>(4 + random() % 5));
    }
    EXPECT_EQ(switches_by_tier(sketch.topology()), (SwitchesByTier{{"", side * side}})) << seed;
  }
}

TEST(Tiers, MeshesAndDragonfliesHaveNone) {
  Sketch mesh;
  Sketch dragonfly;
  for (int group = 0; group < 4; ++group) {
    mesh.add_hosts(std::to_string(group), 4 + group);
    dragonfly.add_pod(std::to_string(group), 4, 2, 4);
    for (int other = 0; other < group; ++other) {
      mesh.link(std::to_string(group), std::to_string(other));
      dragonfly.link(fmt::format("{}spine0", group), fmt::format("{}spine0", other));
      dragonfly.link(fmt::format("{}spine1", group), fmt::format("{}spine1", other));
    }
  }
  EXPECT_EQ(switches_by_tier(mesh.topology()), (SwitchesByTier{{"", 4}}));
  EXPECT_EQ(switches_by_tier(dragonfly.topology()), (SwitchesByTier{{"", 24}}));
}

TEST(Tiers, AreRightForRealCaptures) {
  const std::optional<std::string> folder = test::capture_path("ibnetdiscover");
  if (!folder) {
    GTEST_SKIP() << "the captures are absent";
  }
  const auto tiers_of = [&](const char* name) {
    return switches_by_tier(load_saved_topology(fmt::format("{}/{}.topo", *folder, name)));
  };
  EXPECT_EQ(tiers_of("selene-compute"), (SwitchesByTier{{"leaf", 204}, {"spine", 322}, {"core", 140}}));
  EXPECT_EQ(tiers_of("topograph-ndr"), (SwitchesByTier{{"leaf", 31}, {"spine", 9}}));
  EXPECT_EQ(tiers_of("loginoff-qdr"), (SwitchesByTier{{"leaf", 6}, {"spine", 2}}));
  EXPECT_EQ(tiers_of("ufm-lab"), (SwitchesByTier{{"leaf", 2}}));
  EXPECT_EQ(switches_by_tier(load_saved_topology(*folder + "/../routes/avakas/ports.txt")),
            (SwitchesByTier{{"leaf", 16}, {"spine", 9}}));
}

}  // namespace
}  // namespace ibscope
