#include <filesystem>

#include "routed_tree.h"
#include "support/text.h"
#include "support/words.h"
#include "tests/support/errors.h"
#include "tests/support/files.h"
#include "tests/support/published_sweep.h"

namespace ibscope::test {
namespace {

class Routes : public RoutedTree {};

TEST_F(Routes, HealthyTablesHaveNoFindingsAndCostOnlyTheBlocksInUse) {
  const Scrape seen = read();
  EXPECT_EQ(kinds(), Kinds{});
  EXPECT_EQ(seen.value("routes_unreachable_destinations"), 0);
  EXPECT_EQ(seen.value("routes_adaptive_switches"), 0);
  // No LID is in the block from 128 to 191.
  EXPECT_EQ(asked[0x19], 5 * 3);
  EXPECT_EQ(asked[0xFF20], 0);
  EXPECT_EQ(mads.sets, 0);
}

TEST_F(Routes, EachWayToLoseAPacketIsFoundWhereItHappens) {
  exits[leaf(0)].erase(lid_of_host(8));
  exits[leaf(0)].erase(lid_of_host(9));
  exits[spine(0)][lid_of_host(16)] = 12;
  exits[leaf(1)][lid_of_host(10)] = 1;
  exits[spine(1)][lid_of_host(23)] = 2;

  const Scrape seen = read();
  EXPECT_EQ(seen.value("routes_unreachable_destinations"), 4);
  EXPECT_EQ(seen.value("routes_looping_destinations"), 1);
  const health::Findings findings = report().findings;
  ASSERT_EQ(findings.size(), 4);
  EXPECT_EQ(findings[0].severity, health::Severity::kCritical);
  EXPECT_EQ(findings[0].summary,
            "node23 cannot be reached from leaf0: the route to LID 24 loops back to spine1.");
  EXPECT_EQ(findings[1].summary,
            "2 destinations (node8 and node9) cannot be reached. From leaf0, for one: leaf0 has no route to "
            "LID 9.");
  EXPECT_EQ(findings[2].name, "spine0");
  EXPECT_EQ(findings[3].summary,
            "node10 cannot be reached from leaf0: LID 11 is routed to leaf1 port 1 (to node8 mlx5_0 port 1), "
            "which leads to the wrong node.");
}

TEST_F(Routes, EntriesThatNoHostUsesAreNotJudged) {
  exits[spine(0)].erase(lid_of_host(9));
  read();
  EXPECT_EQ(kinds(), Kinds{});
}

TEST_F(Routes, EntriesAboveTheTopAreNoRoutes) {
  top = 22;
  EXPECT_EQ(read().value("routes_unreachable_destinations"), 2);
  EXPECT_EQ(asked[0x19], 5);
}

TEST_F(Routes, EachLidOfAPortIsFollowed) {
  fabric.set_lid(id(host(9), 1), 40);
  fabric.on_walk = [](RawTopology& raw) {
    for (RawTopology::PortRecord& port : raw.ports) {
      port.port_info[34] = port.port_guid == host(9) + 1 ? 1 : 0;
    }
  };
  route(40, 9, 0);
  EXPECT_EQ(read().value("routes_unreachable_destinations"), 1);
  route(41, 9, 1);
  EXPECT_EQ(read().value("routes_unreachable_destinations"), 0);
}

TEST_F(Routes, BrokenRoutesAreReadAgainUntilTheTablesStandStill) {
  read();
  EXPECT_EQ(early_runs_requested["routes"], 0);
  exits[leaf(0)].erase(lid_of_host(8));
  for (int run = 0; run < 3; ++run) {
    collect("routes");
  }
  EXPECT_EQ(early_runs_requested["routes"], 1);
}

TEST_F(Routes, AnUplinkWithAllTheRoutesIsUnevenUnlessRoutingIsAdaptive) {
  for (int number = 8; number < 24; ++number) {
    exits[leaf(0)][lid_of_host(number)] = 10;
  }
  EXPECT_EQ(read().value("routes_uneven_switches"), 1);
  EXPECT_EQ(kinds(), Kinds{"uneven_uplinks"});
  EXPECT_EQ(
      report().findings.at(0).summary,
      "The uplink leaf0 port 10 (to spine1 port 1) carries the routes to 16 LIDs, where an even share is 8.");

  adaptive[leaf(0)] = true;
  adaptive[leaf(1)] = false;
  EXPECT_EQ(read().value("routes_adaptive_switches"), 1);
  EXPECT_EQ(kinds(), Kinds{});
}

TEST_F(Routes, AnUplinkIsNotUnevenIfNoOtherLeadsThere) {
  fabric.unlink(id(leaf(1), 9));
  fabric.unlink(id(leaf(2), 9));
  for (int number = 0; number < 24; ++number) {
    route(lid_of_host(number), number, 1);
  }
  EXPECT_EQ(read().value("routes_uneven_switches"), 0);
}

TEST_F(Routes, ASwitchThatCannotBeReadIsNoOkAndHidesNoOthersFault) {
  for (const int attribute : {0x12, 0x19}) {
    ignored = {{spine(0), attribute}};
    const Scrape seen = read();
    EXPECT_EQ(seen.value("routes_unread_switches"), 1);
    EXPECT_EQ(seen.value("routes_unreachable_destinations"), std::nullopt);
    EXPECT_EQ(report().status, health::Severity::kUnknown);
  }
  exits[spine(1)].erase(lid_of_host(9));
  EXPECT_EQ(read().value("routes_unreachable_destinations"), 1);
}

TEST_F(Routes, TheRunFailsIfNoTableCanBeRead) {
  read();
  fabric.on_reply = {};
  EXPECT_EQ(collect("routes").failure, "no switch's forwarding table could be read");
}

TEST_F(Routes, ASwitchThatIgnoresVendorSmpsKeepsItsTableAndIsSoonLeftAlone) {
  ignored = {{spine(0), 0xFF17}};
  fabric.node(spine(1)).vendor_id = 0x66a;
  EXPECT_EQ(read().value("routes_adaptive_switches"), std::nullopt);
  EXPECT_EQ(kinds(), Kinds{});
  collect("routes");
  asked.clear();
  collect("routes");
  EXPECT_EQ(asked[0xFF17], 3);
}

TEST_F(Routes, ATableFromAnotherSwitchIsDiscarded) {
  read();
  swap_lids(fabric, id(leaf(0), 0), id(leaf(1), 0));
  EXPECT_EQ(scrape("routes").value("routes_unread_switches"), 2);
  EXPECT_EQ(kinds(), Kinds{"routes_unread"});
  EXPECT_EQ(early_runs_requested["topology"], 1);
}

TEST_F(Routes, APortListsOnlyTheDestinationsThatHostsReachThroughIt) {
  read();
  const auto routes = result<FabricRoutes>();
  const auto behind = [&](PortId port) {
    const std::optional<std::vector<size_t>> found = routes->destinations_through(port);
    return found ? first_few(routes->hosts_of(*found)) : "unknown";
  };
  EXPECT_EQ(behind(id(spine(1), 2)), "node11, node13, node15 and 1 more");
  EXPECT_EQ(behind(id(leaf(2), 1)), "node16");
  EXPECT_EQ(behind(id(leaf(2), 12)), "");
  EXPECT_EQ(behind(id(host(0), 1)), "unknown");
}

class DumpedRoutes : public RoutedTree {
 protected:
  Scrape read_dump(const std::string& text) {
    return read({{"collector.routes.file", dir.write("fts", text)}});
  }

  TempDir dir;
};

TEST_F(DumpedRoutes, ADumpCostsNoSmpAndIsReadAgainWhenItChanges) {
  EXPECT_EQ(read_dump(dump()).value("routes_file_mismatch"), 0);
  EXPECT_EQ(kinds(), Kinds{});
  exits[leaf(0)].erase(lid_of_host(8));
  dir.write("fts", dump());
  EXPECT_EQ(scrape("routes").value("routes_unreachable_destinations"), 1);
  EXPECT_EQ(mads.smps, 0);
}

TEST_F(DumpedRoutes, MovedLidsAreAMismatchAndNoFault) {
  const std::string with_guids = dump();
  std::string without_guids;
  for (const std::string_view line : split_lines(with_guids)) {
    without_guids.append(line.substr(0, line.find(" : "))) += '\n';
  }
  swap_lids(fabric, id(host(3), 1), id(host(20), 1));
  for (const std::string& text : {with_guids, without_guids}) {
    const Scrape seen = read_dump(text);
    EXPECT_EQ(seen.value("routes_file_mismatch"), 1);
    EXPECT_EQ(seen.value("routes_unreachable_destinations"), std::nullopt);
    EXPECT_EQ(report().summary,
              "The dump of routes does not match the fabric: it has other LIDs for 2 nodes (node3 mlx5_0 and "
              "node20 mlx5_0).");
  }
}

TEST_F(DumpedRoutes, OtherSwitchesAndNewHostsAreNamed) {
  exits[0x999] = exits[spine(1)];
  exits.erase(spine(1));
  fabric.set_lid(id(host(2), 1), 77);
  read_dump(dump());
  EXPECT_EQ(kinds(), Kinds{"routes_dump_mismatch"});
  EXPECT_EQ(
      result<FabricRoutes>()->dump_mismatch,
      "it lacks 1 switch (spine1); it has 1 switch that the fabric lacks (0x0000000000000999); it has no "
      "route at all to 1 node, unreachable or absent when it was made (node2 mlx5_0)");
}

TEST_F(DumpedRoutes, ADumpOfAnotherFabricIsRefused) {
  exits = {{0x999, {{1, 1}}}};
  EXPECT_ERROR(read_dump(dump()), "does not match the fabric, which has none of its switches");
}

TEST_F(DumpedRoutes, ATableThatIsCutShortIsNoFault) {
  const std::string whole = dump();
  read_dump(whole.substr(0, whole.rfind("0x0010 ")));
  EXPECT_EQ(report().status, health::Severity::kUnknown);
}

TEST_F(DumpedRoutes, Golden) {
  adaptive[leaf(0)] = true;
  std::string text = read().text();
  const std::string file = dir.write("fts", dump());
  std::filesystem::last_write_time(
      file, std::chrono::file_clock::from_sys(std::chrono::system_clock::from_time_t(86400)));
  const std::string from_dump = read({{"collector.routes.file", file}}).text();
  expect_golden("routes.prom", text + from_dump.substr(from_dump.find("# HELP infiniband_routes_file")));
}

}  // namespace
}  // namespace ibscope::test
