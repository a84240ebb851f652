#include "collectors/perf/metrics.h"

#include <fmt/format.h>

#include <cmath>

#include "collectors/perf/error_metrics.h"

namespace ibscope::collectors {
namespace {

using metrics::Metric;
using metrics::Type;
using metrics::Value;

constexpr Metric kPortWaitSeconds{
    "infiniband_port_transmit_wait_seconds_total", Type::kCounter,
    "Time in which the port had data to send and sent none (PortXmitWait), where a tick's length is known."};
constexpr Metric kPortSaturated{
    "infiniband_port_reading_saturated", Type::kGauge,
    "1 while this counter is stuck at its maximum, or reads a value that is no count."};
constexpr Metric kNodeReachable{"infiniband_node_reachable", Type::kGauge,
                                "0 after three missed sweeps and a failed SMP, or once the node has left."};
constexpr Metric kNodeSwept{
    "infiniband_node_sweep_timestamp_seconds", Type::kGauge,
    "When the sweep began whose counters of this node are being served, in Unix time."};
constexpr Metric kFabricClears{
    "infiniband_clears_total", Type::kCounter,
    "Readings of a port in which counters were found cleared, by who cleared them."};
constexpr Metric kSweepClock{"infiniband_exporter_sweep_clock_seconds_total", Type::kCounter,
                             "Time from the first sweep to the one whose counters are being served.", true};
constexpr Metric kPortsRead{"infiniband_exporter_ports_read_ratio", Type::kGauge,
                            "Share of the linked ports that the last sweep read.", true};
constexpr Metric kPortsWithoutLid{"infiniband_exporter_ports_without_lid", Type::kGauge,
                                  "Linked ports that cannot be read, because they have no usable LID.", true};

std::string metric_name_of(const CounterSpec& spec) {
  return fmt::format("infiniband_port_{}", spec.metric);
}

bool is_on_every_port(const CounterSpec& spec, MetricsProfile profile) {
  return profile == MetricsProfile::kFull || spec.id == Counter::kXmitData || spec.id == Counter::kRcvData ||
         spec.id == Counter::kXmitWait;
}

void add_port_counters(const std::shared_ptr<const metrics::LabelRows>& rows, const CounterColumns& columns,
                       MetricsProfile profile, metrics::Snapshot& snapshot) {
  for (const CounterSpec& spec : kCounters) {
    if (columns.of(spec.id) && is_on_every_port(spec, profile)) {
      snapshot.add(
          {metric_name_of(spec), Type::kCounter, spec.help},
          {rows, {{"counter", spec.group == CounterGroup::kError ? spec.label : ""}}, columns.of(spec.id)});
    }
  }
  if (columns.wait_seconds()) {
    snapshot.add(kPortWaitSeconds, {rows, {}, columns.wait_seconds()});
  }
}

void add_stuck_counters(const metrics::LabelRows& rows, const Sweep& sweep, const CounterColumns& columns,
                        metrics::Snapshot& snapshot) {
  for (size_t port = 0; port < sweep.ports.size(); ++port) {
    const CounterSet saturated = sweep.ports[port].saturated;
    for (size_t index = 0; index < kCounters.size() && !saturated.empty(); ++index) {
      if (saturated.has(kCounters[index].id) && columns.of(kCounters[index].id)) {
        snapshot.add(kPortSaturated, rows[port].with({{"counter", kCounters[index].label}}), 1);
      }
    }
  }
}

// This series begins and ends with those of the node's ports, so dividing by it corrects their rates.
void add_sweep_times(const Sweep& sweep, const TopologyLabels& labels, double unix_seconds,
                     metrics::Snapshot& snapshot) {
  std::vector<bool> read(sweep.topology->nodes().size());
  for (size_t port = 0; port < sweep.ports.size(); ++port) {
    if (!sweep.ports[port].totals.known().empty()) {
      read[sweep.topology->node_index_of(port)] = true;
    }
  }
  const double rounded = std::round(unix_seconds * 1000) / 1000;
  snapshot.add(kNodeSwept, {labels.nodes, {}, [read = std::move(read), rounded](size_t node) {
                              return read[node] ? std::optional<Value>(rounded) : std::nullopt;
                            }});
}

}  // namespace

metrics::Snapshot sweep_metrics(const Sweep& sweep, const CounterColumns& columns,
                                const NonzeroErrors& errors, const TopologyLabels& labels,
                                const FirstSweep& first_sweep, MetricsProfile profile) {
  metrics::Snapshot snapshot;
  add_port_counters(labels.ports, columns, profile, snapshot);
  const std::vector<metrics::Column> nonzero = nonzero_columns(sweep, errors, labels);
  if (profile == MetricsProfile::kLean) {
    const CounterSpec& any_error = spec_of(Counter::kSymbolError);
    for (const metrics::Column& column : nonzero) {
      snapshot.add({metric_name_of(any_error), Type::kCounter, any_error.help}, column);
    }
  }
  add_error_summaries(sweep, errors, nonzero, labels, snapshot);
  add_stuck_counters(*labels.ports, sweep, columns, snapshot);
  snapshot.add(kNodeReachable,
               {labels.nodes, {}, [reachable = sweep.reachable](size_t node) -> std::optional<Value> {
                  return reachable[node];
                }});
  snapshot.add(kFabricClears, {{"by", "ibscope"}}, sweep.clears.by_us);
  snapshot.add(kFabricClears, {{"by", "other"}}, sweep.clears.by_others);
  const double clock = to_seconds(sweep.started - first_sweep.started);
  snapshot.add(kSweepClock, {}, clock);
  add_sweep_times(sweep, labels, first_sweep.unix_seconds + clock, snapshot);
  size_t without_lid = 0;
  for (size_t port = 0; port < sweep.ports.size(); ++port) {
    without_lid += sweep.was_to_read(port) && !is_unicast(sweep.topology->ports()[port].lid) ? 1 : 0;
  }
  snapshot.add(kPortsWithoutLid, {}, without_lid);
  if (sweep.ports_wanted > 0) {
    snapshot.add(kPortsRead, {},
                 static_cast<double>(sweep.ports_read) / static_cast<double>(sweep.ports_wanted));
  }
  return snapshot;
}

}  // namespace ibscope::collectors
