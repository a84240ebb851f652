#include "collectors/jobs/collector.h"

#include <unordered_map>

#include "collectors/jobs/job_file.h"
#include "collectors/jobs/squeue.h"
#include "fabric/analysis/analysed_topology.h"
#include "support/error.h"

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

std::vector<Job> jobs_on_one_host(const JobTable& all, std::string_view host) {
  std::vector<Job> jobs;
  for (const Job* job : all.on_host(host)) {
    jobs.push_back(*job);
    std::erase_if(jobs.back().hosts,
                  [key = host_key(host)](const std::string& any) { return host_key(any) != key; });
  }
  return jobs;
}

// PromQL joins on exact text, so a host that the fabric knows is spelt as in node_info.
void add_job_hosts(const JobTable& table, const AnalysedTopology* fabric, metrics::Snapshot& snapshot) {
  std::unordered_map<std::string, std::string_view> spellings;
  if (fabric != nullptr) {
    for (const std::string& host : fabric->analysis.hosts) {
      spellings.try_emplace(host_key(host), host);
    }
  }
  for (const Job& job : table.jobs()) {
    for (const std::string& host : job.hosts) {
      // A host that the fabric does not know keeps the first spelling that a job gives it.
      const std::string_view spelling = spellings.try_emplace(host_key(host), host).first->second;
      snapshot.add(kHostJobInfo,
                   {{"host", spelling},
                    {"job_id", job.id},
                    {"user", job.user},
                    {"account", job.account},
                    {"partition", job.partition},
                    {"job_name", job.name}},
                   1);
    }
  }
}

class JobsCollector final : public Collector {
 public:
  explicit JobsCollector(JobsSettings settings) : settings_(std::move(settings)) {}

  Collected collect(const Inputs& inputs, const Deadline& deadline) override {
    Collected collected;
    const JobListing listing = list(deadline, collected.snapshot);
    collected.failure = listing.problem();
    // If every row is bad, the jobs are unknown. An empty table would claim that none is running.
    if (listing.jobs().empty() && !collected.failure.empty()) {
      throw Error(collected.failure);
    }
    auto table = std::make_shared<const JobTable>(listing.jobs());
    if (!settings_.only_host.empty()) {
      table = std::make_shared<const JobTable>(jobs_on_one_host(*table, settings_.only_host));
    }
    add_job_hosts(*table, inputs.find<AnalysedTopology>().get(), collected.snapshot);
    collected.snapshot.add(kRunningJobs, {}, table->jobs().size());
    collected.results.put(std::move(table));
    return collected;
  }

 private:
  JobListing list(const Deadline& deadline, metrics::Snapshot& snapshot) const {
    if (settings_.file.empty()) {
      return run_squeue(settings_.squeue, deadline);
    }
    JobFile file = load_job_file(settings_.file);
    snapshot.add(kJobFileModified, {}, to_seconds(file.modified.time_since_epoch()));
    return std::move(file.listing);
  }

  const JobsSettings settings_;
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
          .create = [settings](Context& /*context*/) { return std::make_unique<JobsCollector>(*settings); }};
}

}  // namespace ibscope::collectors
