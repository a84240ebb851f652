#include "collectors/perf/collector.h"

#include <fmt/core.h>

#include "collectors/context.h"
#include "collectors/perf/counter_groups.h"
#include "collectors/perf/group_metrics.h"
#include "collectors/perf/metrics.h"
#include "fabric/counters/analysed_sweep.h"
#include "fabric/model/job_table.h"
#include "fabric/physical/fabric_cables.h"
#include "fabric/recording/unknown_counters.h"
#include "support/error.h"

namespace ibscope::collectors {
namespace {

using namespace std::chrono_literals;

struct PerfSettings {
  SweepSettings sweep;
  CounterSet dropped;
};

std::string failure_of(const Sweep& sweep) {
  if (!sweep.fabric_answered || sweep.is_mostly_hidden()) {
    return sweep.access_problem;
  }
  if (!sweep.finished) {
    return "the sweep did not finish in time; see --collector.perf.timeout";
  }
  if (sweep.switches_only && sweep.ports_wanted == 0) {
    return "there is no switch, and --collector.perf.switches-only leaves nothing else to read";
  }
  return sweep.ports_read == 0 ? "no port could be read: check that a subnet manager has given out LIDs" : "";
}

class PerfCollector final : public Collector {
 public:
  PerfCollector(Context& context, const PerfSettings& settings)
      : context_(context),
        dropped_(settings.dropped),
        source_(context.sources.counters(settings.sweep)),
        errors_(settings.dropped) {}

  Collected collect(const Inputs& inputs, const Deadline& deadline) override {
    const std::shared_ptr<const AnalysedTopology> fabric = inputs.get<AnalysedTopology>();
    std::shared_ptr<const AnalysedSweep> swept;
    std::shared_ptr<const JobTable> jobs;
    try {
      const Pacer::Sweeping sweeping(context_.fabric.pacer(), context_.clock);
      if (const auto cables = inputs.find<FabricCables>()) {
        history_.note_new_cables(cables->replacements);
      }
      Sweep sweep = read_sweep(fabric->topology, deadline);
      jobs = inputs.find<JobTable>();
      totals_.add(*fabric, history_.last_sweep(), sweep, jobs.get());
      swept = std::make_shared<const AnalysedSweep>(history_.add(fabric, std::move(sweep), jobs.get()));
    } catch (const Error& error) {
      // Old counters would read as an idle fabric, so nothing is served in their place.
      history_.note_failure();
      load_ = {};
      return {.failure = error.what()};
    }
    const Sweep& sweep = *swept->sweep;
    if (sweep.topology_suspect) {
      context_.request_run("topology");
    }
    const auto columns = std::make_shared<const CounterColumns>(sweep, dropped_);
    return {.snapshot = snapshot_of(*swept, *columns, jobs.get()),
            // The few ports that the partition leaves are served, but nothing may judge the fabric by them.
            .results = sweep.is_mostly_hidden() ? ResultSet() : ResultSet(swept),
            .raw_results = ResultSet(columns),
            .failure = failure_of(sweep)};
  }

  void between_runs(const Deadline& next_run) override { source_->work_until(next_run); }

 private:
  Sweep read_sweep(const std::shared_ptr<const Topology>& topology, const Deadline& deadline) {
    Sweep sweep = source_->sweep(topology, deadline);
    if (context_.recording != nullptr) {
      forget_unknown_counters(*context_.recording, sweeps_++, sweep);
    }
    return sweep;
  }

  metrics::Snapshot snapshot_of(const AnalysedSweep& swept, const CounterColumns& columns,
                                const JobTable* jobs) {
    const Sweep& sweep = *swept.sweep;
    if (!first_sweep_) {
      const double age = to_seconds(context_.clock.now() - sweep.started);
      first_sweep_ = {sweep.started, to_seconds(context_.clock.wall_time().time_since_epoch()) - age};
    }
    errors_.add(sweep);
    metrics::Snapshot snapshot = sweep_metrics(sweep, columns, errors_, context_.labels.of(sweep.topology),
                                               *first_sweep_, context_.profile);
    add_group_metrics(totals_, load_.add(*swept.fabric, sweep, jobs, totals_.jobs()), dropped_, snapshot);
    return snapshot;
  }

  Context& context_;
  const CounterSet dropped_;
  const std::unique_ptr<CounterSource> source_;
  SweepHistory history_;
  GroupTotals totals_;
  RecentLoad load_;
  NonzeroErrors errors_;
  size_t sweeps_ = 0;  // Of a recording.
  std::optional<FirstSweep> first_sweep_;
};

}  // namespace

CollectorSpec perf_collector() {
  auto settings = std::make_shared<PerfSettings>();
  return {.name = "perf",
          .summary = "Traffic, error and wait counters of every linked port, by PerfMgt MADs",
          .needs = latest<AnalysedTopology>(),
          .uses = {current<JobTable>(), latest<FabricCables>()},
          .gives = {typeid(AnalysedSweep)},
          .schedule = {.interval = 10s, .timeout = 30s},
          .flags = {drop_counters_flag(settings->dropped),
                    switch_flag("collector.perf.switches-only", settings->sweep.switches_only,
                                "Poll no adapter or router; the switch ports that face them are still read"),
                    number_flag("collector.perf.reset-budget", settings->sweep.clear_mads_per_second, 10,
                                100000, "MADs per second that reset-saturating may spend between sweeps")},
          .create = [settings](Context& context) {
            settings->sweep.ticks = context.ticks;
            return std::make_unique<PerfCollector>(context, *settings);
          }};
}

}  // namespace ibscope::collectors
