#include "collectors/qos/collector.h"

#include "collectors/common/scan_outcome.h"
#include "collectors/context.h"
#include "collectors/qos/metrics.h"
#include "fabric/counters/analysed_sweep.h"
#include "fabric/qos/qos_reader.h"

namespace ibscope::collectors {
namespace {

using namespace std::chrono_literals;

class QosCollector : public Collector {
 public:
  QosCollector(Context& context, bool all_input_ports)
      : context_(context), all_input_ports_(all_input_ports), scan_(context.clock, 15min) {}

  Collected collect(const Inputs& inputs, const Deadline& deadline) override {
    const std::shared_ptr<const AnalysedTopology> fabric = inputs.get<AnalysedTopology>();
    const std::shared_ptr<const AnalysedSweep> swept = inputs.find<AnalysedSweep>();
    Engine& smp = context_.fabric.engines(context_.fabric.own_ports()).smp;

    QosReader reader(*fabric->topology, smp, all_input_ports_, deadline);
    const BackgroundScan::Result result =
        scan_.run({*fabric->topology, swept ? swept->sweep.get() : nullptr, &smp, deadline}, reader);

    const auto qos = std::make_shared<const FabricQos>(reader.take_result());
    const auto reading = std::make_shared<const QosReading>(QosReading{fabric->topology, qos});
    Collected collected{
        .snapshot = qos_metrics(*reading, context_.labels.of(fabric->topology), context_.profile),
        .results = ResultSet(reading),
        .failure = conclude(result, "qos", context_)};
    if (result.finished && qos->profiles.empty()) {
      collected.failure = "no port's QoS settings could be read";
    }
    return collected;
  }

 private:
  Context& context_;
  const bool all_input_ports_;
  BackgroundScan scan_;
};

}  // namespace

CollectorSpec qos_collector() {
  const auto all_input_ports = std::make_shared<bool>(false);
  return {.name = "qos",
          .summary = "SL2VL and VL arbitration tables, and each VL's modelled share of the link",
          .activity = "Reading the QoS settings",
          .reach = Reach::kFabricBySmp,
          .needs = latest<AnalysedTopology>(),
          .uses = {current<AnalysedSweep>()},
          .gives = {typeid(QosReading)},
          .schedule = {.interval = 10min, .timeout = 8min},
          .flags = {switch_flag(
              "collector.qos.all-input-ports", *all_input_ports,
              "Read a switch's SL2VL table for every pair of linked ports, not one row for each output")},
          .create = [all_input_ports](Context& context) {
            return std::make_unique<QosCollector>(context, *all_input_ports);
          }};
}

}  // namespace ibscope::collectors
