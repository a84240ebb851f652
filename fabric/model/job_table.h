#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ibscope {

// A running job. All of its text is printable, lasts as long as its table, and may be empty but for the id.
struct Job {
  // As the scheduler shows it: "812", "812_3" in an array, "812+1" in a heterogeneous job.
  std::string_view id;
  std::string_view user = {};
  std::string_view account = {};
  std::string_view partition = {};
  std::string_view name = {};
  std::vector<std::string_view> hosts = {};  // Without domains or duplicates.
};

// Removes the domain. An IPv4 address stays whole.
std::string_view short_host_name(std::string_view host);

// Returns the short name in lower case, which is equal for all spellings of one host.
std::string host_key(std::string_view host);

// For containers that compare hosts by host_key() without holding the keys.
struct HostHash {
  size_t operator()(std::string_view host) const { return std::hash<std::string>()(host_key(host)); }
};
struct SameHost {
  bool operator()(std::string_view one, std::string_view other) const {
    return host_key(one) == host_key(other);
  }
};

// The running jobs, indexed by host.
class JobTable {
 public:
  // `text` owns what the jobs' views refer to.
  explicit JobTable(std::vector<Job> jobs, std::shared_ptr<const void> text = nullptr);

  const std::vector<Job>& jobs() const { return jobs_; }

  // Case and domain do not matter. The pointers last as long as the table.
  std::vector<const Job*> on_host(std::string_view host) const;
  // Returns each job once, in the order of the table.
  std::vector<const Job*> on_hosts(std::span<const std::string_view> hosts) const;

 private:
  struct Placement {
    size_t host_hash;
    uint32_t job;
    uint32_t host;  // Among the job's.

    auto operator<=>(const Placement&) const = default;
  };

  std::shared_ptr<const void> text_;
  std::vector<Job> jobs_;
  std::vector<Placement> placements_;  // Sorted.
};

}  // namespace ibscope
