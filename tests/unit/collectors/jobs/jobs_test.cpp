#include "collectors/jobs/collector.h"

#include <gtest/gtest.h>
#include <sys/stat.h>
#include <utime.h>

#include "fabric/model/job_table.h"
#include "support/error.h"
#include "tests/support/files.h"
#include "tests/support/rig.h"

namespace ibscope::test {
namespace {

class JobsCollection : public ::testing::Test, public Rig {
 protected:
  void start_on_file(std::string_view text, FlagValues flags = {}) {
    flags["collector.jobs.file"] = directory.write("jobs", text);
    start(collectors::jobs_collector(), flags);
  }

  std::string error_of_a_run() {
    try {
      collect("jobs");
    } catch (const Error& error) {
      return error.what();
    }
    return "none";
  }

  std::string ids_on(std::string_view host) {
    std::string ids;
    for (const Job* job : result<JobTable>()->on_host(host)) {
      ids.append(job->id) += ' ';
    }
    return ids;
  }

  TempDir directory;
};

TEST_F(JobsCollection, MatchesTheGoldenScrape) {
  start_on_file(
      "812 node[01-02] user=user1 account=physics partition=batch name=\"heat flow\"\n813_4 node02\n");
  const utimbuf times{.actime = 1'700'000'000, .modtime = 1'700'000'000};
  ASSERT_EQ(utime(directory.path("jobs").c_str(), &times), 0);
  expect_golden("jobs.prom", scrape("jobs").text());
}

TEST_F(JobsCollection, FindsAHostsJobsWhateverItsCaseAndDomain) {
  start_on_file("1 Node1.example,node2\n2 node1\n");
  EXPECT_EQ(scrape("jobs").count("host_job_info", {{"host", "Node1"}}), 2);
  EXPECT_EQ(ids_on("NODE1.ib"), "1 2 ");
  EXPECT_EQ(ids_on("node2"), "1 ");
  EXPECT_EQ(ids_on("node"), "");
  EXPECT_EQ(ids_on(""), "");
}

TEST_F(JobsCollection, SpellsHostsAsTheFabricDoes) {
  small::build(fabric);
  publish_topology();
  start_on_file("1 HOST-B.example\n");
  EXPECT_EQ(scrape("jobs").value("host_job_info", {{"host", "host-b"}}), 1);
}

TEST_F(JobsCollection, KeepsToOneHostWhenAsked) {
  start_on_file("1 n[1-3]\n2 n3\n", {{"collector.jobs.host", "N2.example"}});
  const Scrape seen = scrape("jobs");
  EXPECT_EQ(seen.count("host_job_info"), 1);
  EXPECT_EQ(seen.value("host_job_info", {{"host", "n2"}, {"job_id", "1"}}), 1);
  EXPECT_EQ(seen.value("jobs_running"), 1);
}

TEST_F(JobsCollection, RereadsTheFileAndAnEmptyOneMeansNoJobs) {
  start_on_file("1 n1\n");
  EXPECT_EQ(scrape("jobs").value("jobs_running"), 1);
  directory.write("jobs", "");
  EXPECT_EQ(scrape("jobs").value("jobs_running"), 0);
  EXPECT_EQ(ids_on("n1"), "");
}

TEST_F(JobsCollection, ServesTheGoodRowsOfAFailedRun) {
  start_on_file("1 n1\n2\n");
  const collectors::Collected collected = collect("jobs");
  EXPECT_TRUE(collected.failure.starts_with(directory.path("jobs:2: "))) << collected.failure;
  EXPECT_EQ(Scrape(collected.snapshot).count("host_job_info"), 1);
  EXPECT_EQ(ids_on("n1"), "1 ");
}

TEST_F(JobsCollection, ForgetsTheJobsWhenNothingCanBeRead) {
  start_on_file("1 n1\n");
  scrape("jobs");
  directory.write("jobs", "nonsense\n");
  EXPECT_TRUE(error_of_a_run().starts_with(directory.path("jobs:1: ")));
  EXPECT_EQ(result<JobTable>(), nullptr);
}

TEST_F(JobsCollection, AMissingFileOrAPipeFailsTheRunButNotTheStart) {
  const std::string path = directory.path("later");
  start(collectors::jobs_collector(), {{"collector.jobs.file", path}});
  EXPECT_EQ(error_of_a_run(), path + ": cannot open: No such file or directory");
  ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
  EXPECT_EQ(error_of_a_run(), path + ": not a regular file");
}

}  // namespace
}  // namespace ibscope::test
