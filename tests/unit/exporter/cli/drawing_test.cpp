#include <gtest/gtest.h>

#include "exporter/cli/report_text.h"
#include "exporter/cli/top_table.h"
#include "support/error.h"

namespace ibscope::cli {
namespace {

TEST(TopTable, FitsEveryWidthAndKeepsTheStall) {
  TopFrame frame;
  frame.table =
      read_ports({200, R"({"port_count":1,"ports":[{"name":"交換機交換機交換機交換機交換機交換機","port":3,
      "peer":{"name":"a-host-with-a-very-long-name mlx5_0","port":1},"stall_ratio":0.4,"congestion":"root"}]})"});
  for (size_t width = 40; width < 140; width += 7) {
    const Lines lines = draw_top(frame, width);
    for (const Line& line : lines) {
      EXPECT_LE(width_of(line.text), width);
    }
    EXPECT_TRUE(lines.back().text.ends_with("40.0%  root")) << lines.back().text;
  }
  EXPECT_EQ(width_of("交換機"), 6);
}

TEST(TopTable, ANarrowWindowKeepsWhatTellsNamesakesApart) {
  TopFrame frame;
  frame.table = read_ports({200, R"({"port_count":1,"ports":[{"port":3,"name":"Quantum Mellanox Technologies",
      "display_name":"Quantum Mellanox Technologies [a00010]","peer":{"port":36,
      "name":"Quantum Mellanox Technologies","display_name":"Quantum Mellanox Technologies [a00050]"}}]})"});
  for (size_t width = 60; width < 160; ++width) {
    const std::string row = draw_top(frame, width).back().text;
    EXPECT_NE(row.find("[a00010]"), std::string::npos) << row;
    EXPECT_NE(row.find("[a00050]/36"), std::string::npos) << row;
  }
}

TEST(TopTable, FindsNoCongestionOnlyWhereItHasLooked) {
  const auto header = [](const std::string& more, const std::vector<std::string>& troubles = {}) {
    TopFrame frame;
    frame.table.troubles = troubles;
    frame.congestion =
        read_roots({200, R"({"root_count":0,"unmeasured_port_count":0,"unpolled_port_count":0,"roots":[])" +
                             more + "}"});
    const Lines lines = draw_top(frame, kAnyWidth);
    return lines.at(1).text + lines.at(2).text;
  };

  EXPECT_EQ(header(""), "No congestion found.");
  EXPECT_EQ(header(R"(,"unmeasured_adapter_port_count":2)"),
            "No congestion found at the switches. The stall of 2 adapter ports is unknown.");
  EXPECT_EQ(header(R"(,"collectors":{"congestion":{"error":"it timed out"}})"),
            "The congestion collector is failing: it timed out");
  EXPECT_EQ(header("", {"The topology collector is stale."}), "The topology collector is stale.");
}

TEST(ReportText, AServerCannotWriteToTheTerminalOrInventAStatus) {
  const health::Report report = read_report(
      {200,
       R"({"status":"fine","summary":"a\u001b[2J\nb|c","finding_count":0,"findings":[],"checked":[],"skipped":[]})"});
  EXPECT_EQ(join_lines(draw_report(report, kAnyWidth), false), "UNKNOWN: a [2J b/c\n");
  EXPECT_EQ(nagios_exit_status(report.status), 3);
}

TEST(ReportText, AnswersOfOtherServersAreErrors) {
  for (const std::string& body : std::vector<std::string>{"", "<html>", "{}", R"({"status":"ok"})",
                                                          std::string(5000, '[') + std::string(5000, ']')}) {
    EXPECT_THROW(read_report({200, body}), Error);
    EXPECT_THROW(read_ports({404, body}), Error);
  }
}

}  // namespace
}  // namespace ibscope::cli
