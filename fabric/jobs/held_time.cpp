#include "fabric/jobs/held_time.h"

#include <algorithm>
#include <unordered_set>

#include "fabric/congestion/unmeasured.h"

namespace ibscope {
namespace {

// A long job meets ever more roots. Those that have left it alone for this long give way to new ones.
constexpr Duration kIdleRootKeptFor = std::chrono::hours(1);

// Returns each timed sender once, with the sum of what all confirmed roots hold it up for.
std::vector<HeldSender> sum_over_roots(const std::vector<Root>& roots) {
  std::map<size_t, double> shares;
  for (const Root& root : roots) {
    for (const HeldSender& sender : root.held_senders) {
      if (!root.suspected && sender.share) {
        shares[sender.port] += *sender.share;
      }
    }
  }
  std::vector<HeldSender> senders;
  senders.reserve(shares.size());
  for (const auto& [port, share] : shares) {
    senders.push_back({port, std::min(share, 1.0)});
  }
  return senders;
}

}  // namespace

void HeldTime::add(const AnalysedTopology& fabric, const FabricRates& rates, const std::vector<Root>& roots,
                   const JobTable& jobs, Duration elapsed, TimePoint now) {
  omitted_jobs_.entries = omitted_parts_.entries = 0;
  // The jobs at 0 are chosen anew each time, so that they take no room from one that is held up.
  std::erase_if(accounts_, [](const auto& entry) { return entry.second.seconds == 0; });
  make_room_for_parts(now);

  std::map<const Job*, std::map<PortId, double>> weights;
  for (const Root& root : roots) {
    // Somebody waits for a confirmed root, even if no adapter's counter says who or for how long.
    if (!root.suspected && root.held_senders.empty()) {
      for (const Job* job : jobs.on_hosts(fabric.hosts_of(root.senders(*fabric.topology)))) {
        uncounted_.emplace(job->id);
      }
    }
    for (const HeldJob& held : jobs_of_senders(fabric, root.held_senders, jobs)) {
      if (root.suspected || !held.share) {
        uncounted_.emplace(held.job->id);
      } else if (*held.share > 0) {
        weights[held.job][fabric.topology->ports()[root.port].id] = *held.share;
      }
    }
  }
  for (const HeldJob& held : jobs_of_senders(fabric, sum_over_roots(roots), jobs)) {
    if (const double seconds = held.share.value_or(0) * to_seconds(elapsed); seconds > 0) {
      charge(held.job->id, seconds, weights[held.job], now);
    }
  }
  add_unheld(fabric, rates, jobs);
}

void HeldTime::charge(std::string_view job, double seconds, const std::map<PortId, double>& weights,
                      TimePoint now) {
  if (!accounts_.contains(job) && accounts_.size() >= limit_) {
    uncounted_.emplace(job);
    ++omitted_jobs_.entries;
    omitted_jobs_.seconds += seconds;
    omitted_parts_.entries += weights.size();
    omitted_parts_.seconds += seconds;
    return;
  }
  Account& account = accounts_[std::string(job)];
  account.seconds += seconds;
  double all_weights = 0;
  for (const auto& [root, weight] : weights) {
    all_weights += weight;
  }
  for (const auto& [root, weight] : weights) {
    const double due = seconds * weight / all_weights;
    const bool is_new = !account.by_root.contains(root);
    if (is_new && parts_ >= limit_) {
      ++omitted_parts_.entries;
      omitted_parts_.seconds += due;
      continue;
    }
    parts_ += is_new ? 1 : 0;
    Part& part = account.by_root[root];
    part = {part.seconds + due, now};
  }
}

void HeldTime::make_room_for_parts(TimePoint now) {
  if (parts_ < limit_) {
    return;
  }
  for (auto& [job, account] : accounts_) {
    parts_ -= std::erase_if(
        account.by_root, [&](const auto& entry) { return now - entry.second.last_rise >= kIdleRootKeptFor; });
  }
}

void HeldTime::add_unheld(const AnalysedTopology& fabric, const FabricRates& rates, const JobTable& jobs) {
  const Topology& topology = *fabric.topology;
  std::vector<bool> seen(jobs.jobs().size());
  std::vector<bool> partly_unseen(jobs.jobs().size());
  for (size_t port = 0; port < rates.ports.size(); ++port) {
    const std::string& host = fabric.analysis.hosts[topology.node_index_of(port)];
    const bool read = rates.ports[port].wait_ticks_per_second.has_value();
    if (host.empty() || (!read && why_unmeasured(topology, port, rates.ports[port]) == Unmeasured::kNo)) {
      continue;
    }
    for (const Job* job : jobs.on_host(host)) {
      (read ? seen : partly_unseen)[job - jobs.jobs().data()] = true;
    }
  }
  for (size_t index = 0; index < seen.size(); ++index) {
    const std::string_view id = jobs.jobs()[index].id;
    if (!seen[index] || partly_unseen[index] || accounts_.contains(id) || uncounted_.contains(id)) {
      continue;
    }
    if (accounts_.size() < limit_) {
      accounts_.emplace(id, Account());
    } else {
      ++omitted_jobs_.entries;
    }
  }
}

void HeldTime::forget_ended(const JobTable& jobs) {
  std::unordered_set<std::string_view> running;
  for (const Job& job : jobs.jobs()) {
    if (accounts_.contains(job.id) || uncounted_.contains(job.id)) {
      running.insert(job.id);
    }
  }
  std::erase_if(uncounted_, [&](const std::string& id) { return !running.contains(id); });
  std::erase_if(accounts_, [&](const auto& entry) { return !running.contains(entry.first); });
  parts_ = 0;
  for (const auto& [job, account] : accounts_) {
    parts_ += account.by_root.size();
  }
}

}  // namespace ibscope
