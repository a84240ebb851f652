#pragma once

#include <cstdlib>
#include <set>
#include <unordered_set>

#include "collectors/jobs/listing.h"
#include "support/text.h"

namespace ibscope {

// Whatever was read, it must make distinct, printable series within the limits.
inline void abort_unless_servable(const collectors::JobListing& listing) {
  std::set<std::string_view> ids;
  size_t series = 0;
  bool servable = listing.problem() == printable(listing.problem());
  for (const Job& job : listing.jobs()) {
    std::unordered_set<std::string_view, HostHash, SameHost> hosts;
    servable = servable && ids.insert(job.id).second;
    series += job.hosts.size();
    for (const std::string_view text : {job.id, job.user, job.account, job.partition, job.name}) {
      servable = servable && text == printable(text) && text.size() <= collectors::kLongestJobText;
    }
    for (const std::string_view host : job.hosts) {
      servable = servable && !host.empty() && hosts.insert(host).second;
    }
  }
  if (!servable || series > collectors::kMostJobHosts) {
    std::abort();
  }
}

}  // namespace ibscope
