#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "fabric/model/job_table.h"

namespace ibscope::collectors {

// The limit on hosts over all jobs. A host counts once for each job on it, since each pair is a series.
constexpr size_t kMostJobHosts = 200'000;
constexpr size_t kLongestJobText = 128;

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

  const std::vector<Job>& jobs() const { return jobs_; }
  // Describes the first bad row. Empty if there was none.
  std::string problem() const;

 private:
  std::vector<Job> jobs_;
  std::unordered_map<std::string, size_t> index_by_id_;
  std::unordered_set<std::string> ids_with_hosts_;
  size_t room_for_hosts_ = kMostJobHosts;
  size_t bad_rows_ = 0;
  std::string first_problem_;
};

}  // namespace ibscope::collectors
