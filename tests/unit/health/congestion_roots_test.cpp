#include "health/checks/congestion_roots.h"

#include <gtest/gtest.h>

#include "tests/support/staged_roots.h"

namespace ibscope::test {
namespace {

class RootFindings : public testing::Test, protected StagedRoots {
 protected:
  RootFindings() {
    run({{.id = "1", .user = "ada", .hosts = {"n1", "n2", "n3", "n7", "n9"}},
         {.id = "2", .hosts = {"n4", "n5", "n8"}},
         {.id = "3", .hosts = {"n6"}}});
  }

  health::Findings findings() const {
    const health::FabricState staged = state();
    return health::judge_roots(*staged.results.find<FabricCongestion>(), staged);
  }
};

TEST_F(RootFindings, NamesOnlyTheHostsAndJobsThatAreHeldUp) {
  Root& root = add_full_link(port("left", 7), {"n1", "n2", "n3", "n4", "n5", "n6"}, {{"n4", 0.6}, {"n1"}});
  root.intermittent = true;
  root.evidence = {.utilisation = 0.4, .utilisation_in_bursts = 0.98};
  const health::Finding finding = findings().at(0);
  EXPECT_EQ(finding.severity, health::Severity::kWarning);
  EXPECT_EQ(
      finding.summary,
      "Congestion starts at left port 7 (to spine port 1), 40% busy, 98% busy in bursts. It is "
      "intermittent, and one job's traffic holds up another's. Waiting costs 1.00 GB/s of link capacity. "
      "Hosts held up: n4 and n1. Jobs held up: 2 and 1 (ada). Jobs there: 1 (ada) and 2.");
}

TEST_F(RootFindings, OwnTrafficIsOneNoteForEachJob) {
  add_incast("n7", {{"n1"}, {"n2"}});
  add_incast("n8", {{"n4"}});
  add_incast("n9", {{"n3"}});
  const health::Findings found = findings();
  ASSERT_EQ(found.size(), 2);
  EXPECT_EQ(found[0].severity, health::Severity::kNote);
  EXPECT_EQ(found[1].severity, health::Severity::kNote);
  EXPECT_EQ(
      found[0].summary,
      "Congestion starts at right port 1 (to n7 port 1). It is steady, and only the own traffic of job 1 "
      "(ada). Waiting costs 1.00 GB/s of link capacity. Hosts held up: n1 and n2. Likewise at 1 more "
      "port: right port 3.");
}

TEST_F(RootFindings, AStallOfUnknownCauseIsNotPutDownToTheJobThatWaits) {
  Root& root = add_full_link(port("left", 7), {"n1", "n2"}, {{"n1"}, {"n2"}});
  root.cause = Cause::kUnknown;
  root.evidence.next_switch_silent = true;
  const health::Finding finding = findings().at(0);
  EXPECT_EQ(finding.severity, health::Severity::kWarning);
  EXPECT_EQ(finding.summary.find("own traffic"), std::string::npos) << finding.summary;
}

TEST_F(RootFindings, ARootWhoseLossCountsForAnotherIsNotSaidToCostNothing) {
  add_incast("n12", {}).lost_bytes_per_second = 0;
  EXPECT_EQ(findings().at(0).summary, "Congestion starts at right port 6 (to n12 port 1). It is steady.");
}

TEST_F(RootFindings, SuspectedRootsAreOneNote) {
  for (int host = 1; host <= 10; ++host) {
    add_incast("n" + std::to_string(host), {}).suspected = true;
  }
  const health::Findings found = findings();
  ASSERT_EQ(found.size(), 1);
  EXPECT_EQ(found[0].kind, "suspected_congestion_root");
  EXPECT_TRUE(found[0].summary.ends_with(
      "Likewise at 9 more ports: left port 2, left port 3, left port 4 and 6 more."))
      << found[0].summary;
}

TEST_F(RootFindings, MeasuredStallsAreNotOkThoughTheyPageNobody) {
  jobs = nullptr;
  Root& root = add_full_link(port("left", 7), {}, {{"n1"}});
  root.intermittent = true;
  EXPECT_EQ(findings().at(0).severity, health::Severity::kWarning);
  root.cause = Cause::kUnknown;
  EXPECT_EQ(findings().at(0).severity, health::Severity::kWarning);

  root.cause = Cause::kOversubscribed;
  root.suspected = true;
  root.victims = {{.port = port("right", 7), .suspected = true}};
  EXPECT_EQ(findings().at(0).severity, health::Severity::kNote);
  root.victims.front().suspected = false;
  EXPECT_EQ(findings().at(0).severity, health::Severity::kWarning);
}

}  // namespace
}  // namespace ibscope::test
