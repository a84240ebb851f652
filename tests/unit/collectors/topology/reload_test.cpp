#include "tests/support/fabric_fixture.h"
#include "tests/support/files.h"

namespace ibscope::test {
namespace {

constexpr std::string_view kOnlyTheTrunk = R"(
Switch 8 "S-1000" # "left" base port 0 lid 4 lmc 0
[8] "S-2000"[8] # "right" lid 5 4xHDR
Switch 8 "S-2000" # "right" base port 0 lid 5 lmc 0
[8] "S-1000"[8] # "left" lid 4 4xHDR
)";

class ReloadTest : public FabricFixture {
 protected:
  ReloadTest() {
    topology_flags = {{"node-name-map", directory.write("names", "0x1000 \"first\"\n")},
                      {"topology.expected", directory.write("expected", kOnlyTheTrunk)}};
  }

  static std::string name_of_left(const Scrape& seen) {
    return seen.all("node_info", node_labels(kLeft)).at(0).labels["name"];
  }

  TempDir directory;
};

TEST_F(ReloadTest, AnUnchangedFabricKeepsItsSnapshot) {
  walk();
  EXPECT_TRUE(collect("topology").unchanged);
  fabric.unlink(kHostB);
  EXPECT_FALSE(collect("topology").unchanged);
}

TEST_F(ReloadTest, NewNamesReachEveryCollectorAndAreNoLinkChange) {
  EXPECT_EQ(name_of_left(walk()), "first");
  directory.write("names", "0x1000 \"second\"\n");
  EXPECT_TRUE(reload("topology").empty());
  EXPECT_EQ(early_runs_requested["topology"], 1);
  const Scrape seen = walk();
  EXPECT_EQ(name_of_left(seen), "second");
  EXPECT_EQ(seen.value("topology_link_changes_total"), 0);
  EXPECT_EQ(sweep().count("port_transmit_bytes_total", {{"name", "second"}}), 3U);
}

TEST_F(ReloadTest, ABadFileKeepsItsOldContentsAndDoesNotHoldUpTheOther) {
  EXPECT_EQ(walk().value("topology_expected_links"), 1);
  directory.write("names", "left \"second\"\n");
  directory.write("expected", std::string(kOnlyTheTrunk) + R"([7] "H-900"[1](901) # "spare" lid 9 4xHDR
Ca 1 "H-900" # "spare"
[1](901) "S-2000"[7] # lid 9 lmc 0 "right" lid 5 4xHDR
)");
  const std::vector<std::string> errors = reload("topology");
  ASSERT_EQ(errors.size(), 1U);
  EXPECT_TRUE(errors[0].starts_with(directory.path("names") + ":1")) << errors[0];
  EXPECT_EQ(name_of_left(walk()), "first");

  directory.write("expected", "");
  EXPECT_EQ(reload("topology").size(), 2U);
  EXPECT_EQ(walk().value("topology_expected_links"), 2);
}

TEST_F(ReloadTest, RenamesASavedTopologyToo) {
  topology_file = directory.path("expected");
  EXPECT_EQ(name_of_left(walk()), "first");
  directory.write("names", "");
  EXPECT_EQ(reload("topology").size(), 1U) << "it may be half written";
  EXPECT_EQ(name_of_left(walk()), "first");
  directory.write("names", "0x2000 \"other\"\n");
  EXPECT_TRUE(reload("topology").empty());
  EXPECT_EQ(name_of_left(walk()), "left");
}

}  // namespace
}  // namespace ibscope::test
