#include "collectors/perf/group_metrics.h"

#include <fmt/core.h>

namespace ibscope::collectors {
namespace {

using metrics::Labels;
using metrics::Metric;
using metrics::Type;
using metrics::Value;

struct LoadGauge {
  Metric metric;
  std::optional<double> HostLoad::*value;
  Counter source;
};

constexpr Metric kHostCapacity{"infiniband_host_capacity_bytes_per_second", Type::kGauge,
                               "The data rate of all the host's links."};
constexpr std::array kHostGauges{
    LoadGauge{{"infiniband_host_transmit_stall_ratio", Type::kGauge,
               "Share of the last 2 minutes in which the host's worst port waited."},
              &HostLoad::transmit_stall,
              Counter::kXmitWait},
    LoadGauge{{"infiniband_host_receive_stall_ratio", Type::kGauge,
               "Share of the last 2 minutes in which the worst port that faces the host waited."},
              &HostLoad::receive_stall,
              Counter::kXmitWait}};
constexpr std::array kJobGauges{
    LoadGauge{{"infiniband_job_transmit_stall_ratio", Type::kGauge,
               "Share of the job's last 2 minutes in which the worst port of its hosts waited."},
              &HostLoad::transmit_stall,
              Counter::kXmitWait},
    LoadGauge{{"infiniband_job_receive_stall_ratio", Type::kGauge,
               "Share of the job's last 2 minutes in which the worst port that faces its hosts waited."},
              &HostLoad::receive_stall,
              Counter::kXmitWait},
    LoadGauge{{"infiniband_job_transmit_utilisation_ratio", Type::kGauge,
               "Share of its capacity that the job's busiest host sent in the job's last 2 minutes."},
              &HostLoad::transmit_utilisation,
              Counter::kXmitData},
    LoadGauge{{"infiniband_job_receive_utilisation_ratio", Type::kGauge,
               "Share of its capacity that the job's busiest host received in the job's last 2 minutes."},
              &HostLoad::receive_utilisation,
              Counter::kRcvData}};

// A map's entries, copied so that scrapes can read them while the next sweep changes the map.
template <typename Entry>
class GroupRows {
 public:
  GroupRows(const auto& entries, const auto& labels_of) {
    metrics::LabelRows labels;
    std::vector<Entry> copies;
    labels.reserve(entries.size());
    copies.reserve(entries.size());
    for (const auto& [key, entry] : entries) {
      labels.push_back(labels_of(key));
      copies.push_back(entry);
    }
    labels_ = std::make_shared<const metrics::LabelRows>(std::move(labels));
    entries_ = std::make_shared<const std::vector<Entry>>(std::move(copies));
  }

  metrics::Column column(auto value_of) const {
    return {labels_, {}, [entries = entries_, value_of](size_t row) -> std::optional<Value> {
              return value_of((*entries)[row]);
            }};
  }

 private:
  std::shared_ptr<const metrics::LabelRows> labels_;
  std::shared_ptr<const std::vector<Entry>> entries_;
};

auto labelled(std::string_view label) {
  return [label](std::string_view value) { return Labels{{label, value}}; };
}

void add_group_counters(std::string_view group, const GroupRows<GroupCounts>& rows, CounterSet dropped,
                        metrics::Snapshot& snapshot) {
  for (size_t index = 0; index < kSummedCounters.size(); ++index) {
    const CounterSpec& spec = spec_of(kSummedCounters[index]);
    if (dropped.has(spec.id)) {
      continue;
    }
    snapshot.add({fmt::format("infiniband_{}_{}", group, spec.metric), Type::kCounter,
                  fmt::format("{} Summed over the {}'s ports.", spec.help, group)},
                 rows.column([index, &spec](const GroupCounts& total) {
                   return total.known.has(spec.id) ? std::optional(total.counts[index] * spec.scale)
                                                   : std::nullopt;
                 }));
  }
  snapshot.add({fmt::format("infiniband_{}_measured_seconds_total", group), Type::kCounter,
                fmt::format("The time that the {}'s counters of bytes and ticks cover.", group)},
               rows.column([](const GroupCounts& total) {
                 return total.known.empty() ? std::nullopt : std::optional(total.seconds);
               }));
}

void add_load_gauges(std::span<const LoadGauge> gauges, const GroupRows<HostLoad>& rows, CounterSet dropped,
                     metrics::Snapshot& snapshot) {
  for (const LoadGauge& gauge : gauges) {
    if (!dropped.has(gauge.source)) {
      snapshot.add(gauge.metric, rows.column([&gauge](const HostLoad& load) { return load.*gauge.value; }));
    }
  }
}

}  // namespace

void add_group_metrics(const GroupTotals& totals, const HostLoads& loads, CounterSet dropped,
                       metrics::Snapshot& snapshot) {
  // A switch's series have no `name`, so that they go on when it is renamed.
  const auto of_switch = [](Guid guid) { return Labels{{"guid", format_guid(guid)}}.about(guid); };
  add_group_counters("switch", {totals.switches(), of_switch}, dropped, snapshot);
  add_group_counters("tier", {totals.tiers(), labelled("tier")}, dropped, snapshot);
  add_group_counters("host", {totals.hosts(), labelled("host")}, dropped, snapshot);
  add_group_counters("job", {totals.jobs(), labelled("job_id")}, dropped, snapshot);

  const GroupRows<HostLoad> hosts(loads.hosts, labelled("host"));
  snapshot.add(kHostCapacity,
               hosts.column([](const HostLoad& load) { return load.capacity_bytes_per_second; }));
  add_load_gauges(kHostGauges, hosts, dropped, snapshot);
  add_load_gauges(kJobGauges, {loads.jobs, labelled("job_id")}, dropped, snapshot);
}

}  // namespace ibscope::collectors
