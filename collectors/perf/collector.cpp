#include "collectors/perf/collector.h"

#include <fmt/core.h>

#include "collectors/common/counter_columns.h"
#include "collectors/common/counter_groups.h"
#include "collectors/compat/treydock.h"
#include "collectors/context.h"
#include "fabric/counters/sweeper.h"
#include "support/error.h"

namespace ibscope {
namespace {

using namespace std::chrono_literals;
using metrics::Metric;
using metrics::Type;
using metrics::Value;

constexpr Metric kPortWaitSeconds{
    "infiniband_port_transmit_wait_seconds_total", Type::kCounter,
    "Time in which the port had data to send and sent none (PortXmitWait), where a tick's length is known."};
constexpr Metric kPortSaturated{"infiniband_port_reading_saturated", Type::kGauge,
                                "1 while this counter is stuck at its maximum, so that its rate is too low."};
constexpr Metric kNodeReachable{"infiniband_node_reachable", Type::kGauge,
                                "0 after three missed sweeps and a failed SMP, or once the node has left."};
constexpr Metric kFabricClears{
    "infiniband_clears_total", Type::kCounter,
    "Readings of a port in which counters were found cleared, by who cleared them."};
constexpr Metric kSweepClock{"infiniband_exporter_sweep_clock_seconds_total", Type::kCounter,
                             "Time from the first sweep to the one whose counters are being served.", true};
constexpr Metric kPortsRead{"infiniband_exporter_ports_read_ratio", Type::kGauge,
                            "Share of the linked ports that the last sweep read.", true};

struct PerfSettings {
  SweepSettings sweep;
  CounterSet dropped;
};

void add_port_counters(const std::shared_ptr<const metrics::LabelRows>& rows, const CounterColumns& columns,
                       metrics::Snapshot& snapshot) {
  for (const CounterSpec& spec : kCounters) {
    if (columns.of(spec.id)) {
      const std::string name = fmt::format("infiniband_port_{}", spec.metric);
      snapshot.add(
          {name, Type::kCounter, spec.help},
          {rows, {{"counter", spec.group == CounterGroup::kError ? spec.label : ""}}, columns.of(spec.id)});
    }
  }
  if (columns.wait_seconds()) {
    snapshot.add(kPortWaitSeconds, {rows, {}, columns.wait_seconds()});
  }
}

void add_stuck_counters(const metrics::LabelRows& rows, const Sweep& sweep, CounterSet dropped,
                        metrics::Snapshot& snapshot) {
  for (size_t port = 0; port < sweep.ports.size(); ++port) {
    CounterSet saturated = sweep.ports[port].saturated;
    saturated.remove(dropped);
    for (size_t index = 0; index < kCounters.size() && !saturated.empty(); ++index) {
      if (saturated.has(kCounters[index].id)) {
        snapshot.add(kPortSaturated, rows[port].with({{"counter", kCounters[index].label}}), 1);
      }
    }
  }
}

std::string failure_of(const Sweep& sweep) {
  if (!sweep.fabric_answered) {
    return "no other node answers PerfMgt queries: check this host's link, and --fabric.pkey and --fabric.sl";
  }
  if (!sweep.finished) {
    return "the sweep did not finish in time; see --collector.perf.timeout";
  }
  if (sweep.switches_only && sweep.ports_wanted == 0) {
    return "there is no switch with a LID, and --collector.perf.switches-only leaves nothing else to read";
  }
  return sweep.ports_read == 0 ? "no port could be read: check that a subnet manager has given out LIDs" : "";
}

class PerfCollector final : public Collector {
 public:
  PerfCollector(Context& context, const PerfSettings& settings)
      : context_(context),
        dropped_(settings.dropped),
        sweeper_(context.fabric, context.clock, settings.sweep, context.state.saved_counters("perf"),
                 context.state.topology_at_start()) {}

  Collected collect(const Deadline& deadline) override {
    const std::shared_ptr<const LabelledTopology> fabric = context_.topology.get();
    std::shared_ptr<const Sweep> sweep;
    try {
      sweep = std::make_shared<const Sweep>(sweeper_.sweep(fabric->topology, deadline));
    } catch (const Error& error) {
      // Old counters would read as an idle fabric, so nothing is served in their place.
      context_.sweep.set(nullptr);
      return {.failure = error.what()};
    }
    save_counters();
    hand_over(fabric, sweep);
    if (sweep->topology_suspect) {
      context_.request_run("topology");
    }
    first_sweep_ = first_sweep_.value_or(sweep->started);
    return {.snapshot = metrics_of(*fabric, *sweep), .failure = failure_of(*sweep)};
  }

  void between_runs(const Deadline& next_run) override {
    const uint64_t clears_before = sweeper_.clears().by_us;
    sweeper_.work_until(next_run);
    if (sweeper_.clears().by_us != clears_before) {
      save_counters();
    }
  }

 private:
  void hand_over(std::shared_ptr<const LabelledTopology> fabric, std::shared_ptr<const Sweep> sweep) {
    const std::shared_ptr<const LabelledSweep> before = context_.sweep.get();
    if (before) {
      errors_.note(*before->sweep, *sweep);
    }
    errors_.forget_quiet(sweep->started);
    context_.sweep.set(std::make_shared<const LabelledSweep>(
        LabelledSweep{std::move(fabric), std::move(sweep), before ? before->sweep : nullptr, errors_}));
  }

  metrics::Snapshot metrics_of(const LabelledTopology& fabric, const Sweep& sweep) const {
    metrics::Snapshot snapshot;
    const CounterColumns columns(sweep, dropped_);
    add_port_counters(fabric.port_labels, columns, snapshot);
    add_stuck_counters(*fabric.port_labels, sweep, dropped_, snapshot);
    if (fabric.treydock) {
      fabric.treydock->add_counters(columns, snapshot);
    }
    snapshot.add(kNodeReachable,
                 {fabric.node_labels, {}, [reachable = sweep.reachable](size_t node) -> std::optional<Value> {
                    return reachable[node];
                  }});
    snapshot.add(kFabricClears, {{"by", "ibscope"}}, sweeper_.clears().by_us);
    snapshot.add(kFabricClears, {{"by", "other"}}, sweeper_.clears().by_others);
    snapshot.add(kSweepClock, {}, to_seconds(sweep.started - first_sweep_.value()));
    if (sweep.ports_wanted > 0) {
      snapshot.add(kPortsRead, {},
                   static_cast<double>(sweep.ports_read) / static_cast<double>(sweep.ports_wanted));
    }
    return snapshot;
  }

  void save_counters() {
    if (context_.state.enabled()) {
      context_.state.save("perf", sweeper_.saved_counters());
    }
  }

  Context& context_;
  const CounterSet dropped_;
  Sweeper sweeper_;
  RisingErrors errors_;
  std::optional<TimePoint> first_sweep_;
};

}  // namespace

CollectorSpec perf_collector() {
  auto settings = std::make_shared<PerfSettings>();
  return {.name = "perf",
          .summary = "Traffic, error and wait counters of every linked port, by PerfMgt MADs",
          .input = "topology",
          .schedule = {.interval = 10s, .timeout = 30s},
          .flags = {drop_counters_flag(settings->dropped),
                    switch_flag("collector.perf.switches-only", settings->sweep.switches_only,
                                "Poll no adapter or router; the switch ports that face them are still read"),
                    number_flag("collector.perf.reset-budget", settings->sweep.clear_mads_per_second, 10,
                                100000, "MADs per second that reset-saturating may spend between sweeps")},
          .create = [settings](Context& context) {
            settings->sweep.ticks = context.settings.ticks;
            return std::make_unique<PerfCollector>(context, *settings);
          }};
}

}  // namespace ibscope
