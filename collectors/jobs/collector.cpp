#include "collectors/jobs/collector.h"

#include <algorithm>
#include <unordered_set>
#include "collectors/context.h"
#include "collectors/jobs/job_file.h"
#include "collectors/jobs/squeue.h"
#include "fabric/analysis/analysed_topology.h"
#include "support/error.h"
#include "support/memory.h"

namespace ibscope::collectors {
namespace {

using namespace std::chrono_literals;

constexpr metrics::Metric kHostJobInfo{"infiniband_host_job_info", metrics::Type::kGauge,
                                       "1 for each host of each running job."};
constexpr metrics::Metric kRunningJobs{"infiniband_jobs_running", metrics::Type::kGauge,
                                       "Jobs that are running."};
constexpr metrics::Metric kJobFileModified{"infiniband_jobs_file_modified_timestamp_seconds",
                                           metrics::Type::kGauge,
                                           "When the file of jobs was last written, in Unix time."};

struct JobsSettings {
  std::string file;
  std::string squeue = "squeue";
  std::string only_host;
};

JobTable jobs_on_one_host(const JobTable& all, std::string_view host) {
  JobListing listing;
  for (const Job* job : all.on_host(host)) {
    const auto spelling = std::find_if(job->hosts.begin(), job->hosts.end(),
                                       [&](std::string_view any) { return SameHost()(any, host); });
    listing.add({job->id, *spelling, job->user, job->account, job->partition, job->name});
  }
  return std::move(listing).into_table();
}

JobListing recorded_jobs(const Recording& recording) {
  JobListing listing;
  for (const JobCopy& job : recording.jobs) {
    for (const std::string& host : job.hosts) {
      listing.add({job.id, host, job.user, job.account, job.partition, job.name});
    }
  }
  return listing;
}

// A job's text is in each of its hosts' series, so the labels are rendered during scrapes and not kept.
void add_job_hosts(const std::shared_ptr<const JobTable>& table,
                   const std::shared_ptr<const AnalysedTopology>& fabric, metrics::Snapshot& snapshot) {
  // PromQL joins on exact text, so a host that the fabric knows is spelt as in node_info.
  std::unordered_set<std::string_view, HostHash, SameHost> spellings;
  if (fabric) {
    spellings.insert(fabric->analysis.hosts.begin(), fabric->analysis.hosts.end());
  }
  std::vector<std::pair<const Job*, std::string_view>> series;
  for (const Job& job : table->jobs()) {
    for (const std::string_view host : job.hosts) {
      // A host that the fabric does not know keeps the first spelling that a job gives it.
      series.emplace_back(&job, *spellings.insert(host).first);
    }
  }
  metrics::Column column{.rows = std::make_shared<const metrics::LabelRows>(series.size()),
                         .value_at = [](size_t /*row*/) { return metrics::Value(1); }};
  // The table and the fabric own the text that `series` refers to.
  column.labels_at = [table, fabric, series = std::move(series)](size_t row) -> metrics::Labels {
    const auto& [job, host] = series[row];
    return {{"host", host},
            {"job_id", job->id},
            {"user", job->user},
            {"account", job->account},
            {"partition", job->partition},
            {"job_name", job->name}};
  };
  snapshot.add(kHostJobInfo, std::move(column));
}

class JobsCollector final : public Collector {
 public:
  JobsCollector(JobsSettings settings, const Recording* recording)
      : settings_(std::move(settings)), recording_(recording) {}

  Collected collect(const Inputs& inputs, const Deadline& deadline) override {
    Collected collected;
    JobListing listing = list(deadline, collected.snapshot);
    collected.failure = listing.problem();
    // If every row is bad, the jobs are unknown. An empty table would claim that none is running.
    if (listing.jobs().empty() && !collected.failure.empty()) {
      throw Error(collected.failure);
    }
    auto table = std::make_shared<const JobTable>(std::move(listing).into_table());
    if (!settings_.only_host.empty()) {
      table = std::make_shared<const JobTable>(jobs_on_one_host(*table, settings_.only_host));
    }
    add_job_hosts(table, inputs.find<AnalysedTopology>(), collected.snapshot);
    collected.snapshot.add(kRunningJobs, {}, table->jobs().size());
    collected.results.put(std::move(table));
    return_free_memory();
    return collected;
  }

 private:
  JobListing list(const Deadline& deadline, metrics::Snapshot& snapshot) const {
    if (settings_.file.empty()) {
      return recording_ != nullptr ? recorded_jobs(*recording_) : run_squeue(settings_.squeue, deadline);
    }
    JobFile file = load_job_file(settings_.file, deadline);
    snapshot.add(kJobFileModified, {}, to_seconds(file.modified.time_since_epoch()));
    return std::move(file.listing);
  }

  const JobsSettings settings_;
  const Recording* const recording_;
};

}  // namespace

CollectorSpec jobs_collector() {
  const auto settings = std::make_shared<JobsSettings>();
  return {.name = "jobs",
          .summary = "Which jobs run on which hosts, from Slurm or a file",
          .activity = "Listing the jobs",
          .on_by_default = false,
          .reach = Reach::kThisHost,
          .uses = {latest<AnalysedTopology>()},
          .gives = {typeid(JobTable)},
          // A report must not name a job that may have ended.
          .failure_withdraws_results = true,
          .schedule = {.interval = 30s, .timeout = 20s},
          .flags = {text_flag("collector.jobs.file", "FILE", settings->file,
                              "Read jobs from this file instead of Slurm; turns the collector on"),
                    text_flag("collector.jobs.squeue", "PROGRAM", settings->squeue,
                              "Slurm's squeue, if it is not on the PATH"),
                    text_flag("collector.jobs.host", "NAME", settings->only_host,
                              "Only this host's jobs: for running on every compute node")},
          .implied = [settings] { return !settings->file.empty(); },
          .create =
              [settings](Context& context) {
                return std::make_unique<JobsCollector>(*settings, context.recording);
              }};
}

}  // namespace ibscope::collectors
