#include "fabric/formats/saved_topology.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include "support/error.h"
#include "support/file.h"
#include "tests/support/files.h"

namespace ibscope {
namespace {

std::string saved_sample(const std::string& name) {
  return read_file(test::source_path("tests/fuzz/seeds/saved_topology/" + name), 1 << 20);
}

std::string saved_sample_with(std::string_view from, std::string_view to) {
  std::string text = saved_sample("plain");
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::string saved_topology_error(std::string_view text) {
  try {
    parse_saved_topology(text, "saved");
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

TEST(SavedTopology, ReadsEveryKindOfNode) {
  const Topology topology = parse_saved_topology(saved_sample("plain"), "saved");
  const std::vector<Node> expected{
      {0xa00, NodeKind::kSwitch, 0x2c9, 0xd2f0, 41, "leaf \"A\" #1", "leaf \"A\" #1", "", 7},
      {0xb00, NodeKind::kAdapter, 0x2c9, 0x101b, 2, "node-1 lid 9 1xSDR", "node-1 lid 9 1xSDR"},
      {0xc00, NodeKind::kRouter, 0x8f1, 0x5a10, 2, "gateway", "gateway"},
      {0xd00, NodeKind::kAggregation, 0x2c9, 0xcf09, 1, "sharp", "sharp"},
  };
  EXPECT_EQ(topology.nodes(), expected);
}

TEST(SavedTopology, ReadsBothEndsOfALink) {
  const Topology topology = parse_saved_topology(saved_sample("plain"), "saved");
  const LinkRate rate{Speed::kHdr, 2};
  ASSERT_EQ(topology.ports().size(), 6);
  EXPECT_EQ(topology.ports()[0],
            (Port{{0xa00, 1}, 0xa01, 7, LinkStatus::kUp, PortState::kActive, PortId{0xb00, 2}, rate}));
  EXPECT_EQ(topology.ports()[3],
            (Port{{0xb00, 2}, 0xb02, 11, LinkStatus::kUp, PortState::kActive, PortId{0xa00, 1}, rate}));
}

TEST(SavedTopology, ReadsGroupedAndFullOutput) {
  const Topology topology = parse_saved_topology(saved_sample("grouped"), "saved");
  ASSERT_EQ(topology.ports().size(), 4);
  EXPECT_EQ(topology.ports()[0].id, (PortId{0xa00, 13}));
  EXPECT_EQ(topology.ports()[0].rate, (LinkRate{Speed::kDdr, 4}));
  EXPECT_EQ(topology.nodes()[1].name, "node-1");
  EXPECT_EQ(topology.nodes()[1].vendor_id, 0) << "ids do not carry over from the node before";
  EXPECT_EQ(topology.ports()[2].peer, (PortId{0xc00, 1}));
  EXPECT_EQ(topology.ports()[2].lid, 12);
  EXPECT_EQ(topology.ports()[2].rate, std::nullopt);
}

TEST(SavedTopology, ReadsOutputWithoutQuotedDescriptionsOrRates) {
  const Topology topology = parse_saved_topology(saved_sample("unquoted"), "saved");
  ASSERT_EQ(topology.ports().size(), 2);
  EXPECT_EQ(topology.nodes()[0].name, "old switch");
  EXPECT_EQ(topology.nodes()[1].name, "old adapter");
  EXPECT_EQ(topology.ports()[0].lid, 7);
  EXPECT_EQ(topology.ports()[1].lid, 11);
}

TEST(SavedTopology, ReadsFilesAsPeopleSaveThem) {
  const std::string clean = saved_sample("plain");
  const test::TempDir directory;
  for (const std::string& text : {
           saved_sample_with("\n", "\r\n"),
           saved_sample_with("\n", "  \n    "),
           saved_sample_with("\t", "    "),
           clean.substr(0, clean.size() - 1),
           "\xEF\xBB\xBF" + clean.substr(clean.find("vendid")),
           "[root@admin ~]# ibnetdiscover\n[1] 4242\nibwarn: [77] mad_rpc: failed\n" + clean +
               "[root@admin ~]# ",
       }) {
    EXPECT_EQ(load_saved_topology(directory.write("saved", text)), parse_saved_topology(clean, "saved"))
        << text;
  }
}

TEST(SavedTopology, RefusesAFileCutOffAtAnyByte) {
  const std::string whole = saved_sample("plain");
  for (size_t length = 0; length < whole.size() - 1; ++length) {
    EXPECT_TRUE(saved_topology_error(whole.substr(0, length)).starts_with("saved:")) << length;
  }
}

TEST(SavedTopology, NamesTheLineAndTheProblem) {
  const std::string whole = saved_sample("plain");
  for (const auto& [text, start] : std::initializer_list<std::pair<std::string, const char*>>{

           {saved_sample_with("lid 11 2xHDR", "lid 1\n1 2xHDR"), "saved:10: the line is wrapped"},
           {saved_sample_with("2xHDR", "2xH\nDR"), "saved:10: the line is wrapped"},
           {saved_sample_with("\"gateway\"", "\"gate\nway\""), "saved:11: the line is cut off, wrapped"},
           {whole + whole, "saved:39: node 0x0000000000000a00 is already on line 9"},
           {whole.substr(whole.find("[2]\t")), "saved:1: a link comes before any Switch"},
           {whole.substr(0, whole.find("Rt")),
            "saved:11: the link's other end, 0x0000000000000c00/1, is not"},
           {saved_sample_with("a00\"[1]", "a00\"[2]"),
            "saved:10: the link's other end, 0x0000000000000b00/2, is l"},
           {saved_sample_with("\n[41]", "\n[42]"), "saved:12: node 0x0000000000000a00 has ports 1 to 41"},
           {saved_sample_with("\n[41]", "\n[2]"),
            "saved:12: port 2 of node 0x0000000000000a00 is listed twice"},
           {saved_sample_with("lid 7 lmc", "lid 65536 lmc"), "saved:9: '65536' is not a LID"},
           {saved_sample_with("S-0000000000000a00", "leaf"), "saved:9: 'leaf' is not a node id"},
       }) {
    EXPECT_TRUE(saved_topology_error(text).starts_with(start)) << saved_topology_error(text);
  }
}

TEST(SavedTopology, RefusesAHugeFile) {
  const test::TempDir directory;
  const std::string path = directory.write("huge", saved_sample("plain"));
  ASSERT_EQ(truncate(path.c_str(), (256 << 20) + 1), 0);
  try {
    load_saved_topology(path);
    FAIL() << "it was read";
  } catch (const Error& error) {
    EXPECT_EQ(error.what(), path + ": larger than the limit of 256 MB");
  }
}

TEST(SavedTopology, ReadsRealCaptures) {
  const std::optional<std::string> folder = test::capture_path("ibnetdiscover");
  if (!folder) {
    GTEST_SKIP() << "the captures are absent";
  }
  for (const auto& [file, nodes, ports] : {std::tuple{"selene-compute", 5007U, 25704U},
                                           {"topograph-ndr", 622U, 2228U},
                                           {"loginoff-qdr", 152U, 384U},
                                           {"ufm-lab", 15U, 32U}}) {
    const Topology topology = load_saved_topology(*folder + "/" + file + ".topo");
    EXPECT_EQ(topology.nodes().size(), nodes) << file;
    EXPECT_EQ(topology.ports().size(), ports) << file;
    for (const Port& port : topology.ports()) {
      ASSERT_TRUE(port.rate && is_unicast(port.lid) && port.port_guid != 0) << to_string(port.id);
    }
  }
}

}  // namespace
}  // namespace ibscope
