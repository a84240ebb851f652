#include "fabric/model/job_table.h"
#include <algorithm>
#include <set>

namespace ibscope {

std::string_view short_host_name(std::string_view host) {
  const bool is_address = host.find_first_not_of("0123456789.") == std::string_view::npos;
  return is_address ? host : host.substr(0, host.find('.'));
}

std::string host_key(std::string_view host) {
  std::string key(short_host_name(host));
  for (char& c : key) {
    c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  }
  return key;
}

JobTable::JobTable(std::vector<Job> jobs, std::shared_ptr<const void> text)
    : text_(std::move(text)), jobs_(std::move(jobs)) {
  for (uint32_t job = 0; job < jobs_.size(); ++job) {
    for (uint32_t host = 0; host < jobs_[job].hosts.size(); ++host) {
      placements_.push_back({HostHash()(jobs_[job].hosts[host]), job, host});
    }
  }
  std::sort(placements_.begin(), placements_.end());
}

std::vector<const Job*> JobTable::on_host(std::string_view host) const {
  const size_t hash = HostHash()(host);
  std::vector<const Job*> found;
  for (auto at = std::lower_bound(placements_.begin(), placements_.end(), Placement{hash, 0, 0});
       at != placements_.end() && at->host_hash == hash; ++at) {
    if (SameHost()(jobs_[at->job].hosts[at->host], host)) {
      found.push_back(&jobs_[at->job]);
    }
  }
  return found;
}

std::vector<const Job*> JobTable::on_hosts(std::span<const std::string_view> hosts) const {
  std::set<const Job*> jobs;
  for (const std::string_view host : hosts) {
    const std::vector<const Job*> here = on_host(host);
    jobs.insert(here.begin(), here.end());
  }
  return {jobs.begin(), jobs.end()};
}

}  // namespace ibscope
