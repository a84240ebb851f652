#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <functional>

#include "fabric/analysis/analysed_topology.h"
#include "fabric/formats/saved_topology.h"
#include "support/file.h"
#include "support/text.h"
#include "tests/support/errors.h"
#include "tests/support/files.h"

namespace ibscope {
namespace {

using namespace std::string_literals;

constexpr std::array kRowLayouts{"ports", "iblinkinfo", "iblinkinfo-line"};

std::string layout(const std::string& name) {
  return read_file(test::source_path("tests/fuzz/seeds/saved_topology/" + name), 1 << 20);
}

Topology read_layout(std::string_view text) {
  return parse_saved_topology(text, "saved");
}

std::string swapped(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::string with_each_line(std::string_view text,
                           const std::function<std::string(const std::string&)>& edit) {
  std::string edited;
  for (const std::string_view line : split_lines(text)) {
    edited += edit(std::string(line)) + '\n';
  }
  return edited;
}

std::string lines_starting(std::string_view text, std::string_view start) {
  return with_each_line(text, [&](const std::string& line) { return line.starts_with(start) ? line : ""; });
}

std::string ports_in_words(const Topology& topology) {
  std::string text;
  for (size_t index = 0; index < topology.ports().size(); ++index) {
    const Port& port = topology.ports()[index];
    const PortId peer = port.peer.value_or(PortId());
    text += fmt::format("{:x}/{} lid {} {} to {:x}/{}: {} {}\n", port.id.guid, port.id.number, port.lid,
                        port.rate ? to_string(*port.rate) : "?", peer.guid, peer.number,
                        to_string(topology.node_of(index).kind), topology.node_of(index).name);
  }
  return text;
}

TEST(TopologyLayouts, RowsGiveLinksLidsRatesAndNames) {
  const std::string expected =
      "a01/1 lid 7 2xHDR to b02/2: switch leaf \"A\" #1\n"
      "a01/2 lid 7 4xFDR10 to c01/1: switch leaf \"A\" #1\n"
      "a01/41 lid 7 4xHDR to d01/1: switch leaf \"A\" #1\n"
      "b02/2 lid 11 2xHDR to a01/1: adapter node-1 lid 9 1xSDR\n"
      "c01/1 lid 12 4xFDR10 to a01/2: router gateway\n"
      "d01/1 lid 13 4xHDR to a01/41: aggregation Mellanox Technologies Aggregation Node\n";
  for (const char* name : {"ports", "iblinkinfo", "terminal-log"}) {
    EXPECT_EQ(ports_in_words(read_layout(layout(name))), expected) << name;
  }
  EXPECT_EQ(ports_in_words(read_layout(layout("iblinkinfo-line"))), swapped(expected, "router", "adapter"));
}

TEST(TopologyLayouts, ReadsIbdiagnetsLabelsAndLinesWithoutTabs) {
  for (const char* name : {"ibdiagnet", "tabs-lost"}) {
    const Topology topology = read_layout(layout(name));
    EXPECT_EQ(ports_in_words(topology),
              "2c90300100000/1 lid 2 4xNDR to 2c90300a00000/1: adapter node01 mlx5_0\n"
              "2c90300100010/1 lid 3 4xNDR to 2c90300a00000/2: adapter node02 mlx5_0\n"
              "2c90300a00000/1 lid 1 4xNDR to 2c90300100000/1: switch leaf1\n"
              "2c90300a00000/2 lid 1 4xNDR to 2c90300100010/1: switch leaf1\n");
    EXPECT_EQ(topology.ports()[0].port_guid, 0x2c90300100001) << name;
  }
}

TEST(TopologyLayouts, KnowsEverySpeedOfIblinkinfo) {
  for (const auto& [gigabits, rate] : {std::pair{"2.5", "2xSDR"},
                                       {"5.0", "2xDDR"},
                                       {"10.0", "2xQDR"},
                                       {"14.0625", "2xFDR"},
                                       {"25.78125", "2xEDR"},
                                       {"106.25", "2xNDR"},
                                       {"212.5", "2xXDR"},
                                       {"undefined (9)", "?"}}) {
    const std::string ports = ports_in_words(read_layout(swapped(layout("iblinkinfo"), "53.125", gigabits)));
    EXPECT_TRUE(ports.starts_with(fmt::format("a01/1 lid 7 {} to", rate))) << ports;
  }
}

TEST(TopologyLayouts, ReadsTheSpacingOfOldIblinkinfo) {
  const std::string old = swapped(
      swapped(swapped(layout("iblinkinfo"), "Switch:", "Switch"), "] ==(", "]  ==("), "Active/", "Active / ");
  EXPECT_EQ(read_layout(old), read_layout(layout("iblinkinfo")));
}

TEST(TopologyLayouts, EachSurvivesATerminalLog) {
  for (const char* name : {"plain", "grouped", "ibdiagnet", "ports", "iblinkinfo", "iblinkinfo-line"}) {
    const std::string clean = layout(name);
    std::vector<std::string> logs{swapped(clean, "\t", ""),
                                  swapped(clean, " ", "\u00a0"),
                                  swapped(clean, " ", "\xa0"),
                                  swapped(clean, "    ", "\x1b[4C"),
                                  swapped(clean, "0x", "\x1b[01;31m\x1b[K0x\x1b[m\x1b(B"),
                                  swapped(clean, "\n", "\u200b\r\r\n"),
                                  "Script started on 2026-03-02 09:00:00 "
                                  "[TERM=\"xterm\"]\n\x1b]0;admin\a[root@admin ~]# ibstat\nCA 'mlx5_0'\n"
                                  "Port 1:\n\x1b[?2004l" +
                                      clean + "[root@admin ~]# grep '==(' links\n"};
    for (const char* prefix :
         {"[09:00:00]", "[2026-03-02 09:00:00.123] ", "2026-03-02T09:00:00Z ", "Mar 02 09:00:00 ",
          "[Mon Mar 02 09:00:00.123 2026] ", "[1772442000] ", "admin1: ", "> ", "    12\t"}) {
      logs.push_back(with_each_line(clean, [&](const std::string& line) { return prefix + line; }));
    }
    for (const std::string& log : logs) {
      EXPECT_EQ(read_layout(log), read_layout(clean)) << log;
    }
  }
}

TEST(TopologyLayouts, APortListSurvivesAutocorrectionAndNotes) {
  const std::string clean = swapped(layout("ports"), "\"", "");
  EXPECT_EQ(read_layout(swapped(swapped(clean, "'", "\u2019"), " - ", " \u2013 ")), read_layout(clean));
  EXPECT_EQ(read_layout(swapped(clean, "\n", " checked\n")), read_layout(clean));
}

TEST(TopologyLayouts, ALinkThatIsCommentedOutStaysOut) {
  for (const char* mark : {"#", "// ", "09:00:00 # "}) {
    const std::string text = with_each_line(layout("plain"), [&](const std::string& line) {
      return line.ends_with("FDR10") ? mark + line : line;
    });
    EXPECT_EQ(read_layout(text).ports().size(), 4) << mark;
  }
}

TEST(TopologyLayouts, OfSeveralToolsInALogTheFullestIsRead) {
  EXPECT_EQ(read_layout(layout("iblinkinfo") + layout("plain") + layout("ports")),
            read_layout(layout("plain")));
}

TEST(TopologyLayouts, PairsIblinkinfosRowsWithoutLids) {
  const auto pair_of = [](int number, const char* first, const char* second) {
    return fmt::format(
        "CA: {1}:\n 0x{0}1 0 1[  ] ==( 4X 2.5 Gbps Initialize/ LinkUp)==> 0 1[  ] \"{2}\" ( )\n"
        "CA: {2}:\n 0x{0}2 0 1[  ] ==( 4X 2.5 Gbps Initialize/ LinkUp)==> 0 1[  ] \"{1}\" ( )\n",
        number, first, second);
  };
  const Topology topology = read_layout(pair_of(1, "a", "b") + pair_of(2, "same", "same"));
  EXPECT_EQ(topology.peer_of(0), 1);
  EXPECT_EQ(topology.peer_of(2), 3);
  EXPECT_ERROR(read_layout(pair_of(1, "a", "b") + pair_of(2, "a", "b")),
               "saved:2: several ports have the other end's LID");
}

TEST(TopologyLayouts, SwitchesAloneAreEnoughOnlyWhereTheyGiveTheAdaptersGuids) {
  const std::string whole = layout("iblinkinfo-line");
  const std::string switches = lines_starting(whole, "0x0000000000000a01");
  EXPECT_EQ(read_layout(switches), read_layout(whole));
  EXPECT_ERROR(read_layout(swapped(switches, "c01", "d01")), "is not listed");
  EXPECT_ERROR(read_layout(swapped(switches, "11    2[", "11   20[")), "is not listed");
  const std::string headed = layout("iblinkinfo");
  EXPECT_ERROR(read_layout(headed.substr(0, headed.find("CA:"))),
               "shows only switches, and lacks the adapters' GUIDs");
}

TEST(TopologyLayouts, RowsCutOffAtAnyByteAreRefused) {
  for (const std::string name : kRowLayouts) {
    const std::string whole = layout(name);
    // Up to its first adapter, --line output is that of --switches-only.
    const size_t first =
        name == "iblinkinfo-line" ? whole.find("==(", whole.find("\n0x0000000000000b02")) + 3 : 0;
    for (size_t length = first; length <= whole.find_last_of("'\""); ++length) {
      // A description with quotes in it looks whole at each of them.
      if (length < whole.rfind("\"A") || name == "ports") {
        EXPECT_ERROR(read_layout(whole.substr(0, length)), "saved:") << name << ' ' << length;
      }
    }
    EXPECT_ERROR(read_layout(whole + whole), "is already on line") << name;
  }
}

TEST(TopologyLayouts, ARefusalSaysWhatTheFileIs) {
  for (const auto& refused : std::initializer_list<std::pair<std::string, const char*>>{
           {" \n", "saved:1: the file is empty"},
           {"Dear all,\n", "saved:1: the file has no links"},
           {"$ ibhosts\nCa\t: 0x0000000000000b00 ports 1 \"node\"\n",
            "saved:2: the file has no links, only a list of nodes"},
           {"CA 'mlx5_0'\n\tCA type: MT4123\n", "the output of ibstat,"},
           {"# generated by IBDIAG\n\nSTART_NODES\nNodeDesc,NumPorts\n",
            "saved:3: the file is ibdiagnet's db_csv"},
           {"# generated by IBDIAG\nPort=1 Lid=0x0001\n", "is from ibdiagnet, but lists no links"},
           {"ibwarn: [7] mad_rpc_open_port: can't open UMAD port ((null):0)\n", "a command that failed"},
           {"0x0000000000000a00 \"leaf\"\n", "is a node name map"},
           {layout("plain").substr(0, layout("plain").find("[1]")), "ends before its first link"},
           {"Switch: 0xa00 leaf:\n 7 3[  ] ==( Down/ Polling)==> [  ] \"\" ( )\n", "as from --down"},
           {lines_starting(layout("iblinkinfo"), " "), "has no Switch or CA line above it"},
           {layout("iblinkinfo") + layout("iblinkinfo-line"), "the layout changes here"},
           {swapped(layout("iblinkinfo"), "11    2[", "11    B9D0F1/1/1["), "'B9D0F1/1/1' is a port's label"},
           {swapped(layout("ports"), " ( '", "\n( '"), "saved:3: the line is cut off, wrapped"},
           {"\x1f\x8b\x08", "saved: the file is compressed with gzip"},
           {swapped(layout("plain"), "\"", "&quot;"), "saved:9: the file has its quotes escaped"},
           {"BZh91AY&SY", "with bzip2"},
           {"\xfd\x37zXZ", "with xz"},
           {std::string(257, 'x') + "ustar\0"s + layout("plain"), "a tar archive"},
           {"#\0\n\0"s, "UTF-16 without a byte-order mark"},
       }) {
    EXPECT_ERROR(read_layout(refused.first), refused.second);
  }
}

std::vector<CablingMismatch> mismatches_between(const std::string& expected, const std::string& actual) {
  return AnalysedTopology(std::make_shared<const Topology>(read_layout(actual)), HostRule("^[^ ]+"),
                          std::make_shared<const ExpectedCabling>(read_layout(expected)))
      .analysis.mismatches;
}

TEST(TopologyLayouts, CablingIsComparedByPortGuidWhereNodeGuidsAreUnknown) {
  const std::string walked = layout("plain");
  for (const char* name : kRowLayouts) {
    EXPECT_TRUE(mismatches_between(layout(name), walked).empty()) << name;
    EXPECT_TRUE(mismatches_between(walked, layout(name)).empty()) << name;
    EXPECT_EQ(mismatches_between(layout(name), swapped(walked, "2xHDR", "1xHDR")),
              (std::vector<CablingMismatch>{{{0xa00, 1}, CablingProblem::kSlower},
                                            {{0xb00, 2}, CablingProblem::kSlower}}));
    EXPECT_EQ(mismatches_between(layout(name), swapped(walked, "b0", "e0")),
              (std::vector<CablingMismatch>{{{0xa00, 1}, CablingProblem::kUnexpected},
                                            {{0xb02, 2}, CablingProblem::kMissing},
                                            {{0xe00, 2}, CablingProblem::kUnexpected}}));
  }
}

TEST(TopologyLayouts, ReadsARealVerbosePortList) {
  const std::optional<std::string> path = test::capture_path("routes/avakas/ports.txt");
  if (!path) {
    GTEST_SKIP() << "the captures are absent";
  }
  const Topology topology = load_saved_topology(*path);
  EXPECT_EQ(topology.ports().size(), 2 * 569);
  EXPECT_EQ(std::count_if(topology.nodes().begin(), topology.nodes().end(), std::mem_fn(&Node::is_switch)),
            25);
}

}  // namespace
}  // namespace ibscope
