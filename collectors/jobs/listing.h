#pragma once

#include <memory>
#include <memory_resource>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "fabric/model/job_table.h"
#include "support/clock.h"

namespace ibscope::collectors {

// The limit on hosts over all jobs. A host counts once for each job on it, since each pair is a series.
constexpr size_t kMostJobHosts = 200'000;
// The limit on all jobs' ids, hosts and other text together. It is set so that a run's input, its jobs and
// those of the last run fit in the Helm chart's 256 MiB.
constexpr size_t kMostJobBytes = size_t{24} << 20;
constexpr size_t kLongestJobText = 128;
constexpr size_t kMostBadJobRows = 200'000;

// A job as squeue or the job file gives it, not yet validated.
struct JobRow {
  std::string_view id;
  std::string_view hosts;
  std::string_view user = {};
  std::string_view account = {};
  std::string_view partition = {};
  std::string_view name = {};
};

// Gathers rows into jobs. A bad row is left out, and the other rows are kept.
class JobListing {
 public:
  // Merges rows with the same id into one job. Throws Error for a bad row, and then changes no job.
  void add(const JobRow& row);
  void note_bad_row(std::string_view problem);
  // Throws Error if the rest of `source` is not to be read, because time is up or too many rows were bad.
  void require_reason_to_go_on(std::string_view source, const Deadline& deadline) const;

  const std::vector<Job>& jobs() const { return jobs_; }
  // Describes the first bad row. Empty if there was none.
  std::string problem() const;

  JobTable into_table() &&;

 private:
  using HostOfJob = std::pair<size_t, std::string_view>;
  struct HashHostOfJob {
    size_t operator()(const HostOfJob& key) const { return HostHash()(key.second) + key.first; }
  };
  struct SameHostOfJob {
    bool operator()(const HostOfJob& one, const HostOfJob& other) const {
      return one.first == other.first && SameHost()(one.second, other.second);
    }
  };

  std::string_view keep(std::string_view text);

  // The text is packed, because a string for each field would take more memory than the text itself.
  std::shared_ptr<std::pmr::monotonic_buffer_resource> text_ =
      std::make_shared<std::pmr::monotonic_buffer_resource>();
  std::vector<Job> jobs_;
  std::unordered_map<std::string_view, size_t> index_by_id_;
  std::unordered_set<HostOfJob, HashHostOfJob, SameHostOfJob> placed_;
  size_t room_for_hosts_ = kMostJobHosts;
  size_t bytes_kept_ = 0;
  size_t bad_rows_ = 0;
  std::string first_problem_;
};

}  // namespace ibscope::collectors
