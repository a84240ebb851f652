#include <gtest/gtest.h>

#include "exporter/api/api.h"
#include "exporter/cli/top_table.h"
#include "tests/support/staged_roots.h"

namespace ibscope::test {
namespace {

// From staged roots and rates, through the API, to the lines of top.
class TopOnStagedRoots : public testing::Test, protected StagedRoots {
 protected:
  TopOnStagedRoots() {
    run({{.id = "1", .hosts = {"n1", "n2", "n3", "n4", "n7"}}, {.id = "2", .hosts = {"n5", "n8"}}});
  }

  void load(size_t index, double utilisation, double ticks, std::optional<double> stall = std::nullopt) {
    rates.ports[index].utilisation = utilisation;
    rates.ports[index].wait_ticks_per_second = ticks;
    rates.ports[index].stall_share = stall;
  }

  cli::ApiResponse ask(const std::string& route, const std::string& query) const {
    const http::HttpResponse response =
        api::respond(state(), {.path = "/api/v1/" + route, .query = http::parse_query(query)});
    cli::ApiResponse reply{response.status, {}};
    response.stream([&](std::string_view piece) {
      reply.body += piece;
      return true;
    });
    return reply;
  }

  // Fills `header` with the lines between the title and the table, and `rows` with the table's.
  void draw(const std::string& query) {
    cli::TopFrame frame;
    frame.table = cli::read_ports(ask("ports", query));
    frame.congestion = cli::read_roots(ask("congestion", "limit=3&victim_limit=0"));
    const cli::Lines lines = cli::draw_top(frame, cli::kAnyWidth);
    header.clear();
    rows.clear();
    size_t line = 1;
    for (; !lines.at(line).text.empty(); ++line) {
      header.push_back(lines[line].text);
    }
    for (line += 2; line < lines.size(); ++line) {
      rows.push_back(lines[line].text);
    }
  }

  std::vector<std::string> header;
  std::vector<std::string> rows;
};

TEST_F(TopOnStagedRoots, AThrottledAdapterHeadsItsJobAndItsPeersAreNotTagged) {
  Root& suspected = add_full_link(port("left", 7), {}, {});
  suspected.suspected = true;
  for (const char* host : {"n1", "n2", "n3", "n7"}) {
    load(port(host), 0.9, 0.8e6);
    suspected.victims.push_back({.port = port(host), .suspected = true});
  }
  load(port("n4"), 0.2, 75e6);
  load(port("left", 1), 0.9, 3e7, 0.01);
  for (const std::string order : {"hot", "stall"}) {
    draw("job=1&with_peers=true&sort=" + order);
    ASSERT_EQ(rows.size(), 10);
    EXPECT_TRUE(rows[0].starts_with("n4 ") && rows[0].ends_with("75.0M/s  94x its peers, job 1")) << rows[0];
    for (size_t row = 1; row < rows.size(); ++row) {
      EXPECT_TRUE(rows[row].ends_with("  job 1")) << rows[row];
    }
  }
}

TEST_F(TopOnStagedRoots, AJobThatIsNotRunningIsToldFromAnArrayAndFromOneWithoutPorts) {
  run({{.id = "12_3", .hosts = {"n1"}}, {.id = "5", .hosts = {"elsewhere"}}});
  const auto last_line = [&](const std::string& job) {
    return cli::draw_top({.table = cli::read_ports(ask("ports", "job=" + job)), .job = job}, cli::kAnyWidth)
        .back()
        .text;
  };
  EXPECT_EQ(last_line("1"), "Job 1 is not running.");
  EXPECT_EQ(last_line("12_4"), "Job 12_4 is not running.");
  EXPECT_TRUE(last_line("12").ends_with("job 12_3"));
  EXPECT_EQ(last_line("5"), "Job 5 is running, but has no ports to show.");
}

TEST_F(TopOnStagedRoots, AdaptersThatAllWaitAreRankedByTheirTicks) {
  load(port("n1"), 0.5, 60e6);
  load(port("n2"), 0.4, 80e6);
  load(port("n3"), 0.3, 70e6);
  load(port("left", 7), 1, 0, 0);
  draw("sort=hot&limit=4");
  EXPECT_EQ(
      rows.at(0).substr(0, 2) + rows.at(1).substr(0, 2) + rows.at(2).substr(0, 2) + rows.at(3).substr(0, 4),
      "n2n3n1left");
  EXPECT_EQ(rows[0].find("peers"), std::string::npos);
}

TEST_F(TopOnStagedRoots, ATrickleOfWaitsIsNoOutlierHoweverIdleThePeers) {
  for (const char* host : {"n1", "n2", "n3"}) {
    load(port(host), 0.5, 0);
  }
  load(port("n4"), 0.4, 1e5);
  draw("sort=hot&limit=4");
  EXPECT_TRUE(rows.at(3).ends_with("100k/s  job 1")) << rows[3];
}

TEST_F(TopOnStagedRoots, SuspectedRootsAreOneLineAndRankBelowARealStall) {
  for (int number = 1; number <= 6; ++number) {
    load(port("right", number), 0.91, 3e7, 0.01);
    add_incast("n" + std::to_string(6 + number), {}).suspected = true;
  }
  load(port("spine", 1), 0.2, 2e8, 0.06);
  load(port("n1"), 0.2, 1e5);
  draw("sort=hot");
  EXPECT_EQ(header, std::vector<std::string>{"Congestion may start at 6 ports: see ibscope check."});
  EXPECT_TRUE(rows.at(0).starts_with("spine")) << rows[0];
}

TEST_F(TopOnStagedRoots, ARootSaysWhomItHoldsUpAndHarmComesBeforeOwnTraffic) {
  add_incast("n7", {{"n1"}, {"n2"}});
  Root& shared = add_full_link(port("left", 7), {"n3", "n4", "n5", "n6"}, {{"n5", 0.6}, {"n3"}});
  shared.intermittent = true;
  shared.evidence.utilisation_in_bursts = 0.99;
  draw("sort=hot&host=n5");
  ASSERT_EQ(header.size(), 5);
  EXPECT_EQ(header[0],
            "Congestion at left port 7: oversubscribed, intermittent, 99% busy in bursts, hurts other jobs");
  EXPECT_EQ(header[1], "  Holds up n5 and n3, of jobs 2 and 1.");
  EXPECT_EQ(header[3], "Congestion at right port 1: receiver link full, steady, a job's own traffic");
  EXPECT_EQ(header[4], "  Holds up n1 and n2, of job 1.");
  EXPECT_TRUE(rows.at(0).ends_with("held up, job 2")) << rows[0];
}

TEST_F(TopOnStagedRoots, TheApiCapsHeldSendersAndLeavesUnknownJobsNull) {
  jobs = nullptr;
  add_incast("n7", {{"n1", 0.25}, {"n2"}}).held_senders[0].share_estimated = true;
  const std::string body = ask("congestion", "victim_limit=1").body;
  for (const char* part :
       {R"("actionable_root_count":1,)", R"("pattern":"steady","harm":"unknown","actionable":true)",
        R"("held_hosts":["n1","n2"],"held_jobs":null,"held_sender_count":2,)",
        R"("port":1},"held_ratio":0.25,"held_ratio_estimated":true}])"}) {
    EXPECT_NE(body.find(part), std::string::npos) << part << " is not in " << body;
  }
}

}  // namespace
}  // namespace ibscope::test
