#include "collectors/congestion/collector.h"

#include <map>

#include "collectors/congestion/metrics.h"
#include "collectors/context.h"
#include "fabric/congestion/tracker.h"
#include "fabric/counters/analysed_sweep.h"
#include "fabric/qos/fabric_qos.h"

namespace ibscope::collectors {
namespace {

struct CongestionSettings {
  CongestionThresholds thresholds;
  CongestionLimits limits;
};

class CongestionCollector final : public Collector {
 public:
  CongestionCollector(Context& context, const CongestionSettings& settings)
      : context_(context), settings_(settings), held_time_(settings.limits.jobs) {}

  Collected collect(const Inputs& inputs, const Deadline& /*deadline*/) override {
    Collected collected;
    const std::shared_ptr<const AnalysedSweep> swept = inputs.find<AnalysedSweep>();
    const std::shared_ptr<const JobTable> jobs = inputs.find<JobTable>();
    if (jobs) {
      held_time_.forget_ended(*jobs);
    }
    if (!swept || !swept->sweep->fabric_answered || swept->sweep->ports_read == 0) {
      last_sweep_.reset();
      tracker_.forget();
      congestion_.reset();
      collected.failure = "there is no sweep to diagnose";
    } else if (swept->sweep->started != last_sweep_) {
      congestion_.reset();
      if (last_sweep_ && swept->rates) {
        congestion_ = std::make_shared<const FabricCongestion>(diagnose_sweep(
            *swept, inputs.find<QosReading>().get(), inputs.find<BurstReport>().get(), jobs.get()));
      }
      last_sweep_ = swept->sweep->started;
    }
    if (congestion_) {
      collected.results.put(congestion_);
      add_congestion_metrics(*congestion_, jobs.get(), context_.labels.of(congestion_->fabric->topology),
                             settings_.limits, collected.snapshot);
    }
    if (const std::shared_ptr<const AnalysedTopology> fabric =
            swept ? swept->fabric : inputs.find<AnalysedTopology>()) {
      std::erase_if(root_seconds_,
                    [&](const auto& entry) { return !fabric->topology->find_port(entry.first); });
      add_root_seconds(fabric->topology, context_.labels.of(fabric->topology), root_seconds_,
                       context_.profile, collected.snapshot);
    }
    // While the jobs are unknown, so is which of them still run. Their times are kept for when they return.
    if (jobs) {
      add_held_time(held_time_, settings_.limits, collected.snapshot);
    }
    return collected;
  }

 private:
  FabricCongestion diagnose_sweep(const AnalysedSweep& swept, const QosReading* qos,
                                  const BurstReport* bursts, const JobTable* jobs) {
    const FabricRates& rates = *swept.rates;
    auto [roots, suspects] =
        diagnose_with_suspects(rates, settings_.thresholds, &swept.fabric->analysis, bursts);
    const Duration elapsed = swept.sweep->started - last_sweep_.value();
    for (Root& root : roots) {
      const PortId id = rates.topology->ports()[root.port].id;
      root.evidence.virtual_lanes = qos != nullptr ? qos->virtual_lanes_of(id) : std::nullopt;
      // The time is counted before the tracker filters the roots, so that an episode too short to be reported
      // still counts.
      if (!root.suspected) {
        root_seconds_[id] += to_seconds(elapsed);
      }
    }
    if (jobs != nullptr) {
      held_time_.add(*swept.fabric, rates, roots, *jobs, elapsed, swept.sweep->started);
    }
    roots = tracker_.update(rates.topology, std::move(roots));
    return {swept.fabric,         swept.rates,          std::move(roots),
            settings_.thresholds, swept.sweep->started, std::move(suspects)};
  }

  Context& context_;
  const CongestionSettings settings_;
  std::optional<TimePoint> last_sweep_;  // When the last sweep started; unset if that sweep was unusable.
  std::shared_ptr<const FabricCongestion> congestion_;
  RootTracker tracker_;
  std::map<PortId, double> root_seconds_;
  HeldTime held_time_;
};

}  // namespace

CollectorSpec congestion_collector() {
  auto settings = std::make_shared<CongestionSettings>();
  return {
      .name = "congestion",
      .summary = "Where congestion starts, why, and which ports suffer, from each pair of sweeps",
      .needs = current<AnalysedSweep>(),
      .uses = {latest<AnalysedTopology>(), current<QosReading>(), current<BurstReport>(),
               current<JobTable>()},
      .gives = {typeid(FabricCongestion)},
      .schedule = {.trigger = Trigger::kInput, .timeout = std::chrono::seconds(30)},
      .flags = {real_flag("collector.congestion.stalled", settings->thresholds.stalled, 1,
                          "Share of its time spent waiting from which a port is stalled"),
                real_flag("collector.congestion.busy", settings->thresholds.busy, 1,
                          "Share of its capacity in use from which a port is busy"),
                number_flag("collector.congestion.max-roots", settings->limits.roots, 1, 1000000,
                            "The most roots to export; those that call for action and lose most come first"),
                number_flag("collector.congestion.max-victims", settings->limits.victims, 0, 1000000,
                            "The most victims to export, over all roots"),
                number_flag(
                    "collector.congestion.max-jobs", settings->limits.jobs, 0, 100000,
                    "The most jobs whose time held up is exported, and the most pairs of job and root")},
      .create = [settings](Context& context) {
        return std::make_unique<CongestionCollector>(context, *settings);
      }};
}

}  // namespace ibscope::collectors
