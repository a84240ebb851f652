#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "fabric/model/job_table.h"

namespace ibscope::collectors {

// Over all jobs. A host counts once for each job on it, as that is what a series costs.
constexpr size_t kMostJobHosts = 200'000;
constexpr size_t kLongestJobText = 128;

// What a source says of a job, not yet checked.
struct JobRow {
  std::string_view id;
  std::string_view hosts;
  std::string_view user = {};
  std::string_view account = {};
  std::string_view partition = {};
  std::string_view name = {};
};

// Gathers rows into jobs. A bad row is left out and costs no other its place.
class JobListing {
 public:
  // Rows with the same id are one job. Throws Error, and then has changed no job.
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
