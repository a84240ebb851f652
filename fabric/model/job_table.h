#pragma once

#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace ibscope {

// A running job. All of its text is printable, and any of it but the id may be empty.
struct Job {
  std::string id;  // As the scheduler shows it: "812", "812_3" in an array, "812+1" in a heterogeneous job.
  std::string user = {};
  std::string account = {};
  std::string partition = {};
  std::string name = {};
  std::vector<std::string> hosts = {};  // Without domains or duplicates.
};

// Removes the domain. An IPv4 address stays whole.
std::string_view short_host_name(std::string_view host);

// Returns the short name in lower case, which is equal for all spellings of one host.
std::string host_key(std::string_view host);

// The running jobs, indexed by host.
class JobTable {
 public:
  explicit JobTable(std::vector<Job> jobs);

  const std::vector<Job>& jobs() const { return jobs_; }
  // Case and domain do not matter. The pointers last as long as the table.
  std::vector<const Job*> on_host(std::string_view host) const;
  // Returns each job once, in the order of the table.
  std::vector<const Job*> on_hosts(std::span<const std::string_view> hosts) const;

 private:
  std::vector<Job> jobs_;
  std::unordered_map<std::string, std::vector<size_t>> jobs_by_host_key_;
};

}  // namespace ibscope
