#include "collectors/congestion/collector.h"

#include <algorithm>
#include <map>
#include <set>

#include "collectors/context.h"
#include "fabric/congestion/tracker.h"

namespace ibscope {
namespace congestion_metrics {
namespace {

using metrics::Labels;
using metrics::Metric;
using metrics::Snapshot;
constexpr metrics::Type kGauge = metrics::Type::kGauge;

constexpr Metric kRoot{"infiniband_congestion_root", kGauge, "1 while this port is where congestion starts."};
constexpr Metric kRootSeconds{"infiniband_congestion_root_seconds_total", metrics::Type::kCounter,
                              "Time for which this port was found to be where congestion starts."};
constexpr Metric kRootVictims{"infiniband_congestion_root_victims", kGauge,
                              "Ports that stall because of this root."};
constexpr Metric kRootLoss{"infiniband_congestion_root_lost_bytes_per_second", kGauge,
                           "Link capacity spent waiting, at this root and all its victims."};
constexpr Metric kVictim{"infiniband_congestion_victim", kGauge,
                         "1 while this port stalls because of that root."};
constexpr Metric kRootsFound{"infiniband_congestion_roots", kGauge, "Congestion roots, listed or not."};
constexpr Metric kSuspectedRoots{"infiniband_congestion_suspected_roots", kGauge,
                                 "Roots that rest only on waits of unknown length, which the API lists."};
constexpr Metric kTickRuleWrong{"infiniband_congestion_tick_rule_wrong", kGauge,
                                "1 while the port's stall share and utilisation add up to well above 1."};
constexpr Metric kUnmeasured{"infiniband_congestion_unmeasured_ports", kGauge,
                             "Linked ports whose stall share is unknown, by reason."};
constexpr Metric kListLimit{"infiniband_congestion_series_limit", kGauge,
                            "The most entries that this list may have."};
constexpr Metric kLeftOut{"infiniband_congestion_series_omitted", kGauge,
                          "Entries left out of this list because of its limit."};

struct ListLimits {
  unsigned roots = 100;
  unsigned victims = 1000;
};
// A wrong rule holds for a whole model of switch, so a few examples do.
constexpr size_t kMostTickRuleFlags = 100;

void add_limit(std::string_view list, size_t limit, size_t entries, Snapshot& snapshot) {
  snapshot.add(kListLimit, {{"list", list}}, limit);
  snapshot.add(kLeftOut, {{"list", list}}, entries - std::min(entries, limit));
}

// The roots take turns, so that one with thousands of victims does not crowd out the others'.
void add_victims(const LabelledTopology& fabric, std::vector<const Root*> roots, size_t limit,
                 Snapshot& snapshot) {
  for (size_t rank = 0; !roots.empty() && limit > 0; ++rank) {
    std::erase_if(roots, [rank](const Root* root) {
      return rank >= root->victims.size() || root->victims[rank].suspected;
    });
    for (size_t turn = 0; turn < roots.size() && limit > 0; ++turn, --limit) {
      const PortId id = fabric.topology->ports()[roots[turn]->port].id;
      const Labels& labels = (*fabric.port_labels)[roots[turn]->victims[rank].port];
      snapshot.add(
          kVictim,
          labels.with({{"root_guid", format_guid(id.guid)}, {"root_port", std::to_string(id.number)}}), 1);
    }
  }
}

void add_roots(const LabelledCongestion& congestion, const ListLimits& limits, Snapshot& snapshot) {
  std::vector<const Root*> listed;
  size_t confirmed = 0;
  size_t victims = 0;
  for (const Root& root : congestion.roots) {
    if (root.suspected) {
      continue;
    }
    victims += root.stalled_victims();
    if (++confirmed <= limits.roots) {
      const Labels& labels = (*congestion.fabric->port_labels)[root.port];
      snapshot.add(kRoot, labels.with({{"cause", to_string(root.cause)}}), 1);
      snapshot.add(kRootVictims, labels, root.stalled_victims());
      snapshot.add(kRootLoss, labels, root.lost_bytes_per_second.value());
      listed.push_back(&root);
    }
  }
  add_victims(*congestion.fabric, listed, limits.victims, snapshot);
  snapshot.add(kRootsFound, {}, confirmed);
  snapshot.add(kSuspectedRoots, {}, congestion.roots.size() - confirmed);
  add_limit("roots", limits.roots, confirmed, snapshot);
  add_limit("victims", limits.victims, victims, snapshot);
}

void add_doubts(const LabelledCongestion& congestion, Snapshot& snapshot) {
  size_t wrong = 0;
  size_t stuck = 0;
  size_t unknown_tick = 0;
  size_t unread = 0;
  size_t not_polled = 0;
  for (size_t port = 0; port < congestion.rates.ports.size(); ++port) {
    const PortRates& rates = congestion.rates.ports[port];
    if (rates.tick_rule_wrong && ++wrong <= kMostTickRuleFlags) {
      snapshot.add(kTickRuleWrong, (*congestion.fabric->port_labels)[port], 1);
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
  add_limit("tick_rule_wrong", kMostTickRuleFlags, wrong, snapshot);
  snapshot.add(kUnmeasured, {{"reason", "stuck"}}, stuck);
  snapshot.add(kUnmeasured, {{"reason", "tick_unknown"}}, unknown_tick);
  snapshot.add(kUnmeasured, {{"reason", "unread"}}, unread);
  if (not_polled > 0) {
    snapshot.add(kUnmeasured, {{"reason", "not_polled"}}, not_polled);
  }
}

void add_root_seconds(const LabelledTopology& fabric, std::map<PortId, double> seconds, Snapshot& snapshot) {
  auto value_at = [topology = fabric.topology,
                   totals = std::make_shared<const std::map<PortId, double>>(std::move(seconds))](
                      size_t port) -> std::optional<metrics::Value> {
    if (const auto found = totals->find(topology->ports()[port].id); found != totals->end()) {
      return found->second;
    }
    const bool linked =
        topology->node_of(port).is_switch() && topology->ports()[port].link != LinkStatus::kNone;
    return linked ? std::optional<metrics::Value>(0) : std::nullopt;
  };
  snapshot.add(kRootSeconds, {fabric.port_labels, {}, std::move(value_at)});
}

}  // namespace
}  // namespace congestion_metrics

namespace {

struct CongestionSettings {
  CongestionThresholds thresholds;
  congestion_metrics::ListLimits limits;
};

std::optional<unsigned> virtual_lanes_of(PortId id, const LabelledQos& known) {
  const std::optional<size_t> port = known.fabric->topology->find_port(id);
  const std::optional<uint32_t> index = port ? known.qos->profile_of_port[*port] : std::nullopt;
  if (!index) {
    return std::nullopt;
  }
  const QosProfile& profile = known.qos->profiles[*index];
  std::set<uint8_t> lanes(profile.sl_to_vl.begin(), profile.sl_to_vl.end());
  for (const SlToVl& row : profile.other_sl_to_vl) {
    lanes.insert(row.begin(), row.end());
  }
  return std::distance(lanes.begin(), lanes.lower_bound(profile.operational_vls));
}

class CongestionCollector final : public Collector {
 public:
  CongestionCollector(Context& context, const CongestionSettings& settings)
      : context_(context), settings_(settings) {}

  Collected collect(const Deadline& /*deadline*/) override {
    Collected collected;
    const std::shared_ptr<const LabelledSweep> latest = context_.sweep.get();
    if (!latest || !latest->sweep->fabric_answered || latest->sweep->ports_read == 0) {
      previous_.reset();
      tracker_.forget();
      context_.congestion.set(nullptr);
      collected.failure = "there is no sweep to diagnose";
    } else if (latest->sweep != previous_) {
      if (previous_) {
        context_.congestion.set(std::make_shared<const LabelledCongestion>(diagnose_up_to(*latest)));
      }
      previous_ = latest->sweep;
    }

    if (const std::shared_ptr<const LabelledCongestion> congestion = context_.congestion.get()) {
      congestion_metrics::add_roots(*congestion, settings_.limits, collected.snapshot);
      congestion_metrics::add_doubts(*congestion, collected.snapshot);
    }
    if (const std::shared_ptr<const LabelledTopology> fabric =
            latest ? latest->fabric : context_.topology.get()) {
      std::erase_if(root_seconds_,
                    [&](const auto& entry) { return !fabric->topology->find_port(entry.first); });
      congestion_metrics::add_root_seconds(*fabric, root_seconds_, collected.snapshot);
    }
    return collected;
  }

 private:
  LabelledCongestion diagnose_up_to(const LabelledSweep& latest) {
    FabricRates rates = rates_between(*previous_, *latest.sweep);
    std::vector<Root> roots = diagnose(rates, settings_.thresholds, &latest.fabric->health);
    const std::shared_ptr<const LabelledQos> qos = context_.qos.get();
    for (Root& root : roots) {
      const PortId id = rates.topology->ports()[root.port].id;
      root.evidence.virtual_lanes = qos ? virtual_lanes_of(id, *qos) : std::nullopt;
      // Before the tracker, so that an episode too short to be named still counts.
      if (!root.suspected) {
        root_seconds_[id] += to_seconds(rates.interval);
      }
    }
    roots = tracker_.update(rates.topology, std::move(roots));
    return {latest.fabric, std::move(rates), std::move(roots), settings_.thresholds, latest.sweep->started};
  }

  Context& context_;
  const CongestionSettings settings_;
  std::shared_ptr<const Sweep> previous_;
  RootTracker tracker_;
  std::map<PortId, double> root_seconds_;
};

}  // namespace

CollectorSpec congestion_collector() {
  auto settings = std::make_shared<CongestionSettings>();
  return {.name = "congestion",
          .summary = "Where congestion starts, why, and which ports suffer, from each pair of sweeps",
          .input = "perf",
          .schedule = {.trigger = Trigger::kInput, .timeout = std::chrono::seconds(30)},
          .flags = {real_flag("collector.congestion.stalled", settings->thresholds.stalled, 1,
                              "Share of its time spent waiting from which a port is stalled"),
                    real_flag("collector.congestion.busy", settings->thresholds.busy, 1,
                              "Share of its capacity in use from which a port is busy"),
                    number_flag("collector.congestion.max-roots", settings->limits.roots, 1, 1000000,
                                "The most roots to export; those that lose most come first"),
                    number_flag("collector.congestion.max-victims", settings->limits.victims, 0, 1000000,
                                "The most victims to export, over all roots")},
          .create = [settings](Context& context) {
            return std::make_unique<CongestionCollector>(context, *settings);
          }};
}

}  // namespace ibscope
