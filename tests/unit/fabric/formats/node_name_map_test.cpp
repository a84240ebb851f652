#include "fabric/formats/node_name_map.h"

#include <gtest/gtest.h>

#include "support/error.h"
#include "tests/support/files.h"

namespace ibscope {
namespace {

std::string name_map_error(std::string_view text) {
  try {
    parse_node_name_map(text, "names");
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

TEST(NodeNameMap, ReadsQuotedAndBareNames) {
  const NodeNameMap expected{
      {0x2c90300000a00, "leaf-1"}, {0x2c90300000b00, "spine 1"}, {0x2c90300000c00, "rack #3 \"top\""}};
  EXPECT_EQ(load_node_name_map(test::source_path("tests/fuzz/seeds/node_name_map/plain")), expected);
}

TEST(NodeNameMap, KeepsTheFirstOfADuplicate) {
  EXPECT_EQ(parse_node_name_map("0xA one\n0Xa two", "names"), (NodeNameMap{{10, "one"}}));
}

TEST(NodeNameMap, TakesDecimalGuids) {
  EXPECT_EQ(parse_node_name_map("783964675508736 a", "names"), (NodeNameMap{{783964675508736, "a"}}));
}

TEST(NodeNameMap, MakesNamesPrintable) {
  EXPECT_EQ(parse_node_name_map("0x1 \"a\x1b[2J\a\xff\"", "names").at(1), "a \uFFFD");
}

TEST(NodeNameMap, MayHoldOnlyComments) {
  EXPECT_TRUE(parse_node_name_map("# none yet\n\n", "names").empty());
}

TEST(NodeNameMap, ReadsAFilePastedFromATerminal) {
  const test::TempDir directory;
  const std::string path = directory.write("names",
                                           "\xEF\xBB\xBFroot@0123456789ab:~# cat names\r\n"
                                           "2 warnings\r\n"
                                           "  0x1   \"one\"  \r\n0x2\ttwo\r\n[root@admin ~]# ");
  EXPECT_EQ(load_node_name_map(path), (NodeNameMap{{1, "one"}, {2, "two"}}));
}

TEST(NodeNameMap, ReadsColouredLinesAndThosePastedFromAWebPage) {
  EXPECT_EQ(parse_node_name_map("\x1b[01;31m0x1\x1b[m\x1b[K one\n0x2\u00a0\u201cleaf 2\u201d\n", "names"),
            (NodeNameMap{{1, "one"}, {2, "leaf 2"}}));
}

TEST(NodeNameMap, NamesTheLineAndTheProblem) {
  for (const auto& [text, start] : std::initializer_list<std::pair<const char*, const char*>>{
           {"0002c903007b78b0 a\n0x2 b", "names:1: '0002c903007b78b0' is not 0x and"},
           {"2481070300123456 a", "names:1: '2481070300123456' is not 0x and"},
           {"0002:c903:007b:78b0 a", "names:1: '0002:c903:007b:78b0' is not 0x and"},
           {"0x10002c903007b78b0 a", "names:1: '0x10002c903007b78b0' is not 0x and"},
           {"0x1 a\r\n\r\nleaf 0x2", "names:3: 'leaf' is not a GUID"},
           {"0x1 a\n0x2 # b", "names:2: the GUID has no name"},
           {"0x1 a\n0x2 \"lea", "names:2: the name has no closing quote"},
           {"# names\nleaf 0x1\nspine 0x2", "names:2: no line starts with a GUID"},
       }) {
    EXPECT_TRUE(name_map_error(text).starts_with(start)) << name_map_error(text);
  }
}

}  // namespace
}  // namespace ibscope
