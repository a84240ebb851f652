#include "fabric/model/job_table.h"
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

JobTable::JobTable(std::vector<Job> jobs) : jobs_(std::move(jobs)) {
  for (size_t index = 0; index < jobs_.size(); ++index) {
    for (const std::string& host : jobs_[index].hosts) {
      jobs_by_host_key_[host_key(host)].push_back(index);
    }
  }
}

std::vector<const Job*> JobTable::on_host(std::string_view host) const {
  std::vector<const Job*> found;
  if (const auto entry = jobs_by_host_key_.find(host_key(host)); entry != jobs_by_host_key_.end()) {
    for (const size_t index : entry->second) {
      found.push_back(&jobs_[index]);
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
