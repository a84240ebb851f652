#include "fabric/counters/group_totals.h"

#include <algorithm>

namespace ibscope {
namespace {

// What each group counted between two sweeps.
template <typename Key>
using GroupRises = std::map<Key, GroupCounts>;

// The parts cover the same time, so their seconds do not add up.
void join_rises(GroupCounts& whole, const GroupCounts& part) {
  for (size_t index = 0; index < kSummedCounters.size(); ++index) {
    whole.counts[index] += part.counts[index];
  }
  whole.seconds = std::max(whole.seconds, part.seconds);
  whole.known.add(part.known);
}

GroupCounts rise_of_port(const CounterValues& before, const PortSample& sample, double seconds) {
  GroupCounts rise;
  for (size_t index = 0; index < kSummedCounters.size(); ++index) {
    const Counter counter = kSummedCounters[index];
    const std::optional<uint64_t> from = before.get(counter);
    const std::optional<uint64_t> to = sample.totals.get(counter);
    const bool comparable = from && to && *to >= *from;
    rise.counts[index] = comparable ? *to - *from : 0;
    // A counter that is stuck would pass for an idle port.
    if (to && (rise.counts[index] > 0 || !sample.saturated.has(counter))) {
      rise.known.add(counter);
      rise.seconds = comparable ? seconds : rise.seconds;
    }
  }
  return rise;
}

GroupCounts rise_of_node(size_t node, const Sweep* earlier, const Sweep& later) {
  static constexpr CounterValues kUnread;
  const Topology& topology = *later.topology;
  const double seconds = earlier != nullptr ? to_seconds(later.started - earlier->started) : 0;
  GroupCounts rise;
  for (size_t port = topology.first_port(node); port < topology.first_port(node + 1); ++port) {
    const std::optional<size_t> old =
        earlier != nullptr ? earlier->topology->same_port(topology, port) : std::nullopt;
    join_rises(rise, rise_of_port(old ? earlier->ports[*old].totals : kUnread, later.ports[port], seconds));
  }
  return rise;
}

// Forgets the groups that have gone. A new one starts at 0, because its rise dates from before it began.
template <typename Key, typename View>
void advance_totals(std::map<Key, GroupTotal, std::less<>>& totals, const GroupRises<View>& rises,
                    TimePoint now) {
  // Both are sorted alike.
  auto total = totals.begin();
  for (const auto& [key, rise] : rises) {
    while (total != totals.end() && total->first < key) {
      total = totals.erase(total);
    }
    if (total == totals.end() || total->first != key) {
      totals.emplace_hint(total, key, GroupTotal{{.known = rise.known}, now});
      continue;
    }
    GroupTotal& sum = (total++)->second;
    const double seconds = sum.seconds + rise.seconds;
    join_rises(sum, rise);
    sum.seconds = seconds;
    sum.known = rise.known;
  }
  totals.erase(total, totals.end());
}

}  // namespace

void GroupTotals::add(const AnalysedTopology& fabric, const Sweep* earlier, const Sweep& later,
                      const JobTable* jobs) {
  GroupRises<Guid> of_switches;
  GroupRises<std::string_view> of_tiers;
  GroupRises<std::string_view> of_hosts;
  const std::vector<Node>& nodes = later.topology->nodes();
  for (size_t node = 0; node < nodes.size(); ++node) {
    const GroupCounts rise = rise_of_node(node, earlier, later);
    if (nodes[node].is_switch()) {
      of_switches.emplace(nodes[node].guid, rise);
    }
    if (const Tier tier = fabric.analysis.tiers[node]; tier != kNoTier) {
      join_rises(of_tiers[tier_name(tier)], rise);
    }
    if (const std::string& host = fabric.analysis.hosts[node]; !host.empty()) {
      join_rises(of_hosts[host], rise);
    }
  }
  advance_totals(switches_, of_switches, later.started);
  advance_totals(tiers_, of_tiers, later.started);
  advance_totals(hosts_, of_hosts, later.started);

  if (jobs == nullptr) {
    for (auto& [id, total] : jobs_) {
      total.known = {};
    }
    return;
  }
  GroupRises<std::string_view> of_jobs;
  for (const auto& [host, rise] : of_hosts) {
    for (const Job* job : jobs->on_host(host)) {
      join_rises(of_jobs[job->id], rise);
    }
  }
  advance_totals(jobs_, of_jobs, later.started);
}

}  // namespace ibscope
