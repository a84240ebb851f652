#include "collectors/congestion/metrics.h"

#include <algorithm>

namespace ibscope::collectors {
namespace {

using metrics::Labels;
using metrics::Metric;
using metrics::Snapshot;
using metrics::Type;

constexpr Metric kRoot{"infiniband_congestion_root", Type::kGauge,
                       "1 while this port is where congestion starts."};
constexpr Metric kRootInfo{"infiniband_congestion_root_info", Type::kGauge,
                           "1 for each root, with its pattern, its harm and whether it calls for action."};
constexpr Metric kRootJob{"infiniband_congestion_root_held_job", Type::kGauge,
                          "1 while this root holds up that job."};
constexpr Metric kRootSeconds{"infiniband_congestion_root_seconds_total", Type::kCounter,
                              "Time for which this port was found to be where congestion starts."};
constexpr Metric kRootVictims{"infiniband_congestion_root_victims", Type::kGauge,
                              "Ports that stall because of this root."};
constexpr Metric kRootLoss{"infiniband_congestion_root_lost_bytes_per_second", Type::kGauge,
                           "Link capacity spent waiting, at this root and all its victims."};
constexpr Metric kVictim{"infiniband_congestion_victim", Type::kGauge,
                         "1 while this port stalls because of that root."};
constexpr Metric kRootsFound{"infiniband_congestion_roots", Type::kGauge, "Congestion roots, listed or not."};
constexpr Metric kActionableRoots{"infiniband_congestion_actionable_roots", Type::kGauge,
                                  "Roots that call for action, listed or not."};
constexpr Metric kSuspectedRoots{"infiniband_congestion_suspected_roots", Type::kGauge,
                                 "Roots that rest on too little evidence, which the API lists."};
constexpr Metric kTickRuleWrong{"infiniband_congestion_tick_rule_wrong", Type::kGauge,
                                "1 while the port's stall share and utilisation add up to well above 1."};
constexpr Metric kUnmeasured{"infiniband_congestion_unmeasured_ports", Type::kGauge,
                             "Linked ports whose stall share is unknown, by reason."};
constexpr Metric kListLimit{"infiniband_congestion_series_limit", Type::kGauge,
                            "The most entries that this list may have."};
constexpr Metric kLeftOut{"infiniband_congestion_series_omitted", Type::kGauge,
                          "Entries left out of this list because of its limit."};
constexpr Metric kJobHeld{"infiniband_job_held_seconds_total", Type::kCounter,
                          "Time for which roots of congestion held up this job's worst host."};
constexpr Metric kJobHeldByRoot{"infiniband_job_held_by_root_seconds_total", Type::kCounter,
                                "The part of this job's time held up that is due to that root."};
constexpr Metric kHeldLeftOut{"infiniband_congestion_omitted_held_seconds_total", Type::kCounter,
                              "Time held up that is missing from this list because of its limit."};

// A wrong tick length holds for a whole model of switch, so a few examples are enough.
constexpr size_t kMostTickRuleFlags = 100;
// Enough for an alert to name. The API has them all.
constexpr size_t kMostJobsOfRoot = 10;

void add_omitted(std::string_view list, size_t limit, size_t omitted, Snapshot& snapshot) {
  snapshot.add(kListLimit, {{"list", list}}, limit);
  snapshot.add(kLeftOut, {{"list", list}}, omitted);
}

void add_list_limit(std::string_view list, size_t limit, size_t entries, Snapshot& snapshot) {
  add_omitted(list, limit, entries - std::min(entries, limit), snapshot);
}

// The roots take turns, so that one with thousands of victims does not crowd out the others'.
void add_victims(const Topology& topology, const metrics::LabelRows& rows, std::vector<const Root*> roots,
                 size_t limit, Snapshot& snapshot) {
  for (size_t rank = 0; !roots.empty() && limit > 0; ++rank) {
    std::erase_if(roots, [rank](const Root* root) {
      return rank >= root->victims.size() || root->victims[rank].suspected;
    });
    for (size_t turn = 0; turn < roots.size() && limit > 0; ++turn, --limit) {
      const PortId id = topology.ports()[roots[turn]->port].id;
      const Labels& labels = rows[roots[turn]->victims[rank].port];
      snapshot.add(
          kVictim,
          labels.with({{"root_guid", format_guid(id.guid)}, {"root_port", std::to_string(id.number)}}), 1);
    }
  }
}

// Returns how many of its jobs are left out.
size_t add_root(const AssessedRoot& assessed, const Labels& labels, Snapshot& snapshot) {
  const Root& root = *assessed.root;
  snapshot.add(kRoot, labels.with({{"cause", to_string(root.cause)}}), 1);
  snapshot.add(kRootInfo,
               labels.with({{"pattern", pattern_name(root.intermittent)},
                            {"harm", to_string(assessed.harm)},
                            {"actionable", assessed.actionable() ? "true" : "false"}}),
               1);
  snapshot.add(kRootVictims, labels, root.stalled_victims());
  snapshot.add(kRootLoss, labels, root.lost_bytes_per_second.value());
  const size_t listed = std::min(assessed.held_jobs.size(), kMostJobsOfRoot);
  for (const HeldJob& held : std::span(assessed.held_jobs).first(listed)) {
    snapshot.add(kRootJob, labels.with({{"job_id", held.job->id}}), 1);
  }
  return assessed.held_jobs.size() - listed;
}

void add_roots(const FabricCongestion& congestion, const JobTable* jobs, const metrics::LabelRows& rows,
               const CongestionLimits& limits, Snapshot& snapshot) {
  std::vector<const Root*> listed;
  size_t confirmed = 0;
  size_t actionable = 0;
  size_t victims = 0;
  size_t omitted_jobs = 0;
  for (const AssessedRoot& assessed : assess_roots(*congestion.fabric, congestion.roots, jobs)) {
    const Root& root = *assessed.root;
    if (root.suspected) {
      continue;
    }
    victims += root.stalled_victims();
    actionable += assessed.actionable() ? 1 : 0;
    if (++confirmed <= limits.roots) {
      omitted_jobs += add_root(assessed, rows[root.port], snapshot);
      listed.push_back(&root);
    }
  }
  add_victims(*congestion.fabric->topology, rows, listed, limits.victims, snapshot);
  snapshot.add(kRootsFound, {}, confirmed);
  snapshot.add(kActionableRoots, {}, actionable);
  snapshot.add(kSuspectedRoots, {}, congestion.roots.size() - confirmed);
  if (jobs != nullptr) {
    add_omitted("jobs_of_root", kMostJobsOfRoot, omitted_jobs, snapshot);
  }
  add_list_limit("roots", limits.roots, confirmed, snapshot);
  add_list_limit("victims", limits.victims, victims, snapshot);
}

void add_unmeasured_ports(const FabricCongestion& congestion, const metrics::LabelRows& rows,
                          Snapshot& snapshot) {
  size_t wrong = 0;
  size_t stuck = 0;
  size_t unknown_tick = 0;
  size_t unread = 0;
  size_t not_polled = 0;
  for (size_t port = 0; port < congestion.rates->ports.size(); ++port) {
    const PortRates& rates = congestion.rates->ports[port];
    if (rates.tick_rule_wrong && ++wrong <= kMostTickRuleFlags) {
      snapshot.add(kTickRuleWrong, rows[port], 1);
    }
    const LinkStatus link = congestion.fabric->topology->ports()[port].link;
    if (rates.stall_share || link == LinkStatus::kNone || link == LinkStatus::kDown) {
      continue;
    }
    if (rates.wait_stuck) {
      ++stuck;
    } else if (rates.not_polled) {
      ++not_polled;
    } else {
      ++(rates.tick_length_unknown() ? unknown_tick : unread);
    }
  }
  add_list_limit("tick_rule_wrong", kMostTickRuleFlags, wrong, snapshot);
  snapshot.add(kUnmeasured, {{"reason", "stuck"}}, stuck);
  snapshot.add(kUnmeasured, {{"reason", "tick_unknown"}}, unknown_tick);
  snapshot.add(kUnmeasured, {{"reason", "unread"}}, unread);
  if (not_polled > 0) {
    snapshot.add(kUnmeasured, {{"reason", "not_polled"}}, not_polled);
  }
}

}  // namespace

void add_congestion_metrics(const FabricCongestion& congestion, const JobTable* jobs,
                            const TopologyLabels& labels, const CongestionLimits& limits,
                            metrics::Snapshot& snapshot) {
  add_roots(congestion, jobs, *labels.ports, limits, snapshot);
  add_unmeasured_ports(congestion, *labels.ports, snapshot);
}

void add_root_seconds(const std::shared_ptr<const Topology>& topology, const TopologyLabels& labels,
                      std::map<PortId, double> seconds, MetricsProfile profile, Snapshot& snapshot) {
  auto value_at = [topology, profile,
                   totals = std::make_shared<const std::map<PortId, double>>(std::move(seconds))](
                      size_t port) -> std::optional<metrics::Value> {
    if (const auto found = totals->find(topology->ports()[port].id); found != totals->end()) {
      return found->second;
    }
    const bool linked =
        topology->node_of(port).is_switch() && topology->ports()[port].link != LinkStatus::kNone;
    return linked && profile == MetricsProfile::kFull ? std::optional<metrics::Value>(0) : std::nullopt;
  };
  snapshot.add(kRootSeconds, {labels.ports, {}, std::move(value_at)});
}

void add_held_time(const HeldTime& held, const CongestionLimits& limits, Snapshot& snapshot) {
  for (const auto& [job, account] : held.accounts()) {
    snapshot.add(kJobHeld, {{"job_id", job}}, account.seconds);
    for (const auto& [root, part] : account.by_root) {
      Labels labels{
          {"job_id", job}, {"root_guid", format_guid(root.guid)}, {"root_port", std::to_string(root.number)}};
      snapshot.add(kJobHeldByRoot, std::move(labels).about(root.guid), part.seconds);
    }
  }
  for (const auto& [list, omitted] :
       {std::pair{"jobs", held.omitted_jobs()}, {"job_roots", held.omitted_parts()}}) {
    add_omitted(list, limits.jobs, omitted.entries, snapshot);
    snapshot.add(kHeldLeftOut, {{"list", list}}, omitted.seconds);
  }
}

}  // namespace ibscope::collectors
