#pragma once

#include <cstdlib>
#include <set>

#include "collectors/jobs/listing.h"
#include "support/text.h"

namespace ibscope {

// Whatever was read, it must make distinct, printable series within the limits.
inline void abort_unless_servable(const collectors::JobListing& listing) {
  std::set<std::pair<std::string, std::string>> series;
  bool servable = listing.problem() == printable(listing.problem());
  for (const Job& job : listing.jobs()) {
    for (const std::string& text : {job.id, job.user, job.account, job.partition, job.name}) {
      servable = servable && text == printable(text) && text.size() <= collectors::kLongestJobText;
    }
    for (const std::string& host : job.hosts) {
      servable = servable && !host.empty() && series.emplace(job.id, host_key(host)).second;
    }
  }
  if (!servable || series.size() > collectors::kMostJobHosts) {
    std::abort();
  }
}

}  // namespace ibscope
