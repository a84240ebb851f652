#include <fmt/format.h>
#include <gtest/gtest.h>

#include "collectors/jobs/job_file.h"
#include "collectors/jobs/squeue.h"
#include "tests/support/errors.h"
#include "tests/support/files.h"

namespace ibscope::test {
namespace {

std::string listed_jobs(const collectors::JobListing& listing) {
  std::string text;
  for (const Job& job : listing.jobs()) {
    text += fmt::format("{}|{}|{}|{}|{}|{}\n", job.id, fmt::join(job.hosts, " "), job.user, job.account,
                        job.partition, job.name);
  }
  return text + listing.problem();
}

std::string jobs_in_text(std::string_view text) {
  return listed_jobs(collectors::parse_job_file(text, "jobs"));
}

TEST(JobFileFormat, ReadsKeysInAnyOrderWithQuotesAndComments) {
  EXPECT_EQ(jobs_in_text("# id hosts\n\n"
                         "7 n[1-2] name=\"it's #1 user=x\" partition=gpu account= user=user1 # why\n"
                         "\t8[3].server\tn3  name='a \"b\"'\n"
                         "9 n4 # idle"),
            "7|n1 n2|user1||gpu|it's #1 user=x\n8[3].server|n3||||a \"b\"\n9|n4||||\n");
}

TEST(JobFileFormat, MergesAJobsLinesAndCountsEachHostOnce) {
  EXPECT_EQ(jobs_in_text("7 n1.example,n1\n8 n1\n7 N1,n2 user=user1\n7 10.0.0.1,10.0.0.2\n"),
            "7|n1 n2 10.0.0.1 10.0.0.2|user1|||\n8|n1||||\n");
}

TEST(JobFileFormat, ABadLineIsNamedAndCostsNoOtherItsPlace) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"8", "expected a job id, a space and a host list"},
      {"8,n1,user1", "expected a job id, a space and a host list"},
      {"8, n1", "'8,' is not a job id"},
      {"JOBID NODELIST", "'JOBID' is not a job id"},
      {"8 n1 n2", "expected user=, account=, partition= or name= at 'n2'"},
      {"8 n1 name=\"cut", "'\"cut' lacks its closing quote"},
      {"8 n1 user=a user=b", "user= is given twice"},
      {"8 n[1-", "the host list 'n[1-'"},
      {"8 .example", "the host list '.example' has a domain without a host"},
      {"7 n9 user=user2", "job 7 has 'user2' here but 'user1' earlier"}};
  for (const auto& [line, problem] : cases) {
    const std::string read = jobs_in_text("7 n1 user=user1\n" + line + "\n9 n2\n");
    EXPECT_TRUE(read.starts_with("7|n1|user1|||\n9|n2||||\njobs:2: " + problem)) << read;
  }
  EXPECT_TRUE(jobs_in_text("1\n2\n3\n").ends_with("found '1' (the first of 3 bad rows)"));
}

TEST(JobFileFormat, TheLimitOnHostsIsOverAllJobs) {
  const collectors::JobListing listing =
      collectors::parse_job_file("1 n[1-10]\n2 n[1-199991]\n3 n1\n", "jobs");
  EXPECT_EQ(listing.jobs().size(), 2);
  EXPECT_EQ(listing.problem(),
            "jobs:2: the host list 'n[1-199991]' has more than the 199990 hosts that there is room for");
}

TEST(JobFileFormat, TheLimitOnTextIsOverAllJobs) {
  const std::string wide = std::string(240, 'n') + "[100001-200000]";
  const collectors::JobListing listing =
      collectors::parse_job_file("1 " + wide + "\n2 " + wide + "\n3 n1\n", "jobs");
  ASSERT_EQ(listing.jobs().size(), 2);
  EXPECT_EQ(listing.jobs()[1].id, "3");
  EXPECT_EQ(listing.problem(), "jobs:2: job 2 takes the jobs' text past the limit of 24 MB");
}

TEST(JobFileFormat, GivesUpAtTheDeadlineAndOnShutdown) {
  EXPECT_ERROR(collectors::parse_job_file("1 n1\n", "jobs", {.time = TimePoint::min()}),
               "jobs was not read within --collector.jobs.timeout");
  std::stop_source shutdown;
  shutdown.request_stop();
  EXPECT_ERROR(collectors::parse_squeue_output("1<>n1<>u<>a<>p<>x<>\n", "<>", {.stop = shutdown.get_token()}),
               "squeue's output was not read within");
}

TEST(JobFileFormat, GivesUpAfterTooManyBadRowsAndNamesTheFirst) {
  collectors::JobListing listing;
  for (size_t row = 0; row < collectors::kMostBadJobRows; ++row) {
    listing.note_bad_row(row == 0 ? "first" : "later");
  }
  listing.require_reason_to_go_on("jobs", {});
  EXPECT_ERROR(listing.require_reason_to_go_on("jobs", {.time = TimePoint::min()}),
               "timeout; first (the first of 200000");
  listing.note_bad_row("later");
  EXPECT_ERROR(listing.require_reason_to_go_on("jobs", {}), "first (the first of more than 200000 bad rows)");
}

TEST(JobFileFormat, ReadsRowsPastedFromAWebPage) {
  EXPECT_EQ(jobs_in_text("7\u00a0n1\u00a0name=\u201cheat flow\u201d\n8 n2 name=\"\u201cx\u201d\"\n"),
            "7|n1||||heat flow\n8|n2||||\u201cx\u201d\n");
}

TEST(JobFileFormat, CutsLongTextBetweenCharacters) {
  const std::string start(collectors::kLongestJobText - 1, 'x');
  EXPECT_EQ(jobs_in_text("7 n1 name=" + start + "\u00e9"), "7|n1||||" + start + "\n");
}

TEST(JobFileFormat, ReadsWhatWindowsSaves) {
  std::string utf16 = "\xFF\xFE";
  for (const char c : std::string_view("7 n1\r\n8 n2\r\n")) {
    utf16 += {c, '\0'};
  }
  const TempDir directory;
  for (const std::string& bytes : {utf16, std::string("\xEF\xBB\xBF") + "7 n1 \r\n\r\n8 n2"}) {
    EXPECT_EQ(listed_jobs(collectors::load_job_file(directory.write("jobs", bytes)).listing),
              "7|n1||||\n8|n2||||\n");
  }
}

TEST(SqueueOutput, ReadsArraysAndHeterogeneousJobsAndSkipsThoseWithoutNodes) {
  EXPECT_EQ(listed_jobs(collectors::parse_squeue_output("4_1<>n[1-2]<>user1<>(null)<>batch<>a<>\n"
                                                        "5+1<>n3<>user2<>physics<>gpu<><>\n"
                                                        "6<><>user2<>physics<>gpu<>buffer<>\n",
                                                        "<>")),
            "4_1|n1 n2|user1||batch|a\n5+1|n3|user2|physics|gpu|\n");
  EXPECT_EQ(listed_jobs(collectors::parse_squeue_output("\n", "<>")), "");
}

TEST(SqueueOutput, ANameStaysInItsOwnRow) {
  EXPECT_EQ(listed_jobs(collectors::parse_squeue_output(
                "1<>n1<>u<>a\nb<>p<>x\n9|n9|\x1b\xff<<>\n2<>n2<>u<>a<>p<>y<>\n", "<>")),
            "1|n1|u|a b|p|x 9|n9| \uFFFD<\n2|n2|u|a|p|y\n");
}

TEST(SqueueOutput, BadAndCutRowsAreReported) {
  EXPECT_EQ(
      listed_jobs(collectors::parse_squeue_output("1<>n[<>u<>a<>p<>x<>\n2<>n2<>u<>a<>p<>y<>\n", "<>")),
      "2|n2|u|a|p|y\nsqueue, job '1': the host list 'n[' has an empty item; put no space after a comma");
  EXPECT_EQ(listed_jobs(collectors::parse_squeue_output("1<>n1<>u<>a<>p<>x<>\n2<>n2", "<>")),
            "1|n1|u|a|p|x\nsqueue printed '2<>n2', which is not a whole row");
}

}  // namespace
}  // namespace ibscope::test
