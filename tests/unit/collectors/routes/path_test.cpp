#include "collectors/perf/collector.h"
#include "exporter/api/api.h"
#include "exporter/api/path_ends.h"
#include "exporter/cli/path_text.h"
#include "routed_tree.h"
#include "tests/support/errors.h"
#include "tests/support/files.h"

namespace ibscope::test {
namespace {

using namespace std::chrono_literals;

// The answers are read back as the command reads them.
class Paths : public RoutedTree {
 protected:
  cli::PathList ask(const std::string& from, const std::string& to) {
    const http::HttpResponse response =
        api::respond({clock.now(), clock.wall_time(), {{"topology", 1, true}, {"perf", 2, true}}, results()},
                     {.path = "/api/v1/path", .query = {{"from", from}, {"to", to}}});
    cli::ApiResponse reply{response.status, {}};
    response.stream([&](std::string_view piece) {
      reply.body += piece;
      return true;
    });
    return cli::read_paths(reply);
  }

  Kinds hops(const std::string& from, const std::string& to) {
    Kinds paths;
    for (const cli::PathLines& path : ask(from, to).paths) {
      std::string& text = paths.emplace_back();
      for (const cli::PortLine& hop : path.hops) {
        text += fmt::format("{}/{} ", hop.name, hop.number);
      }
      text += path.problem.empty() ? "arrives" : path.problem;
    }
    return paths;
  }

  std::string drawn(const std::string& from, const std::string& to) {
    return cli::join_lines(cli::draw_paths(ask(from, to), cli::kAnyWidth), false);
  }

  void read_only(const std::string& from, const std::string& to) {
    publish_topology();
    start(collectors::routes_collector(
        [=](const AnalysedTopology& known) { return api::find_path_ends(known, from, to); }));
    scrape("routes");
  }
};

TEST_F(Paths, AnEndIsAHostANameAGuidOrALid) {
  read();
  for (const char* to : {"node9", "NODE9.example.org", "node9 mlx5_0", "0x10900", "0000:0000:0001:0901", "10",
                         "0xa", "lid:10"}) {
    EXPECT_EQ(hops("node0", to), Kinds{"node0 mlx5_0/1 leaf0/10 spine1/2 leaf1/2 arrives"}) << to;
  }
  EXPECT_EQ(hops("spine0", "node9"), Kinds{"spine0/2 leaf1/2 arrives"});
  EXPECT_EQ(hops("node0", "leaf0"), Kinds{"node0 mlx5_0/1 arrives"});
}

TEST_F(Paths, AHostHasAPathForEachAdapter) {
  fabric.node(host(8)).description = "big.site mlx5_0";
  fabric.node(host(17)).description = "big.site mlx5_1";
  read();
  EXPECT_EQ(hops("node0", "big"), (Kinds{"node0 mlx5_0/1 leaf0/9 spine0/2 leaf1/1 arrives",
                                         "node0 mlx5_0/1 leaf0/10 spine1/3 leaf2/2 arrives"}));
  EXPECT_EQ(hops("big.site mlx5_1", "node0").size(), 1);
  EXPECT_EQ(hops("big", "big").size(), 2);
}

TEST_F(Paths, BadEndsAreRefusedWithTheCause) {
  fabric.node(spine(0)).description = fabric.node(spine(1)).description = "twin";
  fabric.node(host(5)).description = "12 mlx5_0";
  read();
  EXPECT_ERROR(ask("node0", "node99"), "no host, node, GUID or LID in the fabric is 'node99'");
  EXPECT_ERROR(ask("leaf", "node1"), "it is a part of 'leaf0', 'leaf1' and 'leaf2'");
  EXPECT_ERROR(ask("node0", "twin"), "'twin' is the name of 2 nodes");
  EXPECT_ERROR(ask("node0", "12"), "both a name and a LID");
  EXPECT_ERROR(ask("node0", "65537"), "no host, node, GUID or LID");
  EXPECT_ERROR(ask("node0", "1"), "the same port");
}

TEST_F(Paths, ABrokenPathEndsWhereItBreaks) {
  exits[spine(1)][lid_of_host(9)] = 1;
  exits[leaf(0)][lid_of_host(8)] = 11;
  ignored = {{leaf(2), 0x19}};
  read();
  EXPECT_EQ(hops("node0", "node9"),
            Kinds{"node0 mlx5_0/1 leaf0/10 spine1/1 the route to LID 10 loops back to leaf0"});
  EXPECT_EQ(hops("node0", "node8"),
            Kinds{"node0 mlx5_0/1 leaf0/11 LID 9 is routed to leaf0 port 11, which has no active link"});
  EXPECT_EQ(hops("node0", "node16"),
            Kinds{"node0 mlx5_0/1 leaf0/9 spine0/3 the entry for LID 17 in the table of leaf2 is not known"});
  EXPECT_NE(drawn("node0", "node8").find("The path stops here"), std::string::npos);
  EXPECT_NE(drawn("node0", "node16").find("The rest cannot be followed"), std::string::npos);
}

TEST_F(Paths, OnePathCostsOneBlockOfEachTableOnIt) {
  read_only("node0", "node9");
  EXPECT_EQ(hops("node0", "node9"), Kinds{"node0 mlx5_0/1 leaf0/10 spine1/2 leaf1/2 arrives"});
  EXPECT_EQ(asked[0x19], 3);
  EXPECT_EQ(asked[0x12], 3);
}

TEST_F(Paths, ReadingOnePathEndsAtALoopOrASilentSwitch) {
  exits[spine(1)][lid_of_host(9)] = 1;
  read_only("node0", "node9");
  EXPECT_EQ(asked[0x19], 2);
  ignored = {{spine(0), 0x12}};
  read_only("node0", "node8");
  EXPECT_EQ(ask("node0", "node8").paths.at(0).hops.size(), 2);
}

TEST_F(Paths, EachHopShowsItsLoadStallAndTheErrorsAtBothEnds) {
  adaptive[spine(1)] = true;
  fabric.port(id(leaf(0), 10)).count(Counter::kLinkDowned, 2);
  read();
  start(collectors::perf_collector());
  collect("perf");
  clock.advance(10s);
  fabric.port(id(spine(1), 2)).count(Counter::kXmitData, 31'250'000'000);
  fabric.port(id(host(9), 1)).count(Counter::kSymbolError, 7);
  collect("perf");
  expect_golden("path.txt", drawn("node0", "node9"));
  EXPECT_EQ(drawn("node0", "node8").find("daptive"), std::string::npos);
}

}  // namespace
}  // namespace ibscope::test
