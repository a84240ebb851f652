#include "collectors/mtu/collector.h"

#include "collectors/common/scan_outcome.h"
#include "fabric/counters/analysed_sweep.h"
#include "fabric/mtu/mtu_reader.h"

namespace ibscope::collectors {
namespace {

using namespace std::chrono_literals;

constexpr metrics::Metric kPortMtu{"infiniband_port_mtu_bytes", metrics::Type::kGauge,
                                   "The link's MTU (NeighborMTU)."};

class MtuCollector final : public Collector {
 public:
  explicit MtuCollector(Context& context) : context_(context), scan_(context.clock, 15min) {}

  Collected collect(const Inputs& inputs, const Deadline& deadline) override {
    const std::shared_ptr<const Topology> topology = inputs.get<AnalysedTopology>()->topology;
    const std::shared_ptr<const AnalysedSweep> swept = inputs.find<AnalysedSweep>();
    Engine& smp = context_.fabric.engines(context_.fabric.own_ports()).smp;

    MtuReader reader(topology, smp, deadline);
    const BackgroundScan::Result outcome =
        scan_.run({*topology, swept ? swept->sweep.get() : nullptr, &smp, deadline}, reader);
    const auto reading = std::make_shared<const MtuReading>(reader.reading());

    Collected collected{.results = ResultSet(reading), .failure = conclude(outcome, "mtu", context_)};
    const TopologyLabels labels = context_.labels.of(topology);
    for (const auto& [port, bytes] : reading->bytes_by_port) {
      if (bytes) {
        collected.snapshot.add(kPortMtu, (*labels.ports)[port], *bytes);
      }
    }
    return collected;
  }

 private:
  Context& context_;
  BackgroundScan scan_;
};

}  // namespace

CollectorSpec mtu_collector() {
  return {.name = "mtu",
          .summary = "The MTU of each adapter's link",
          .activity = "Reading the MTUs",
          .on_by_default = false,
          .reach = Reach::kFabricBySmp,
          .needs = latest<AnalysedTopology>(),
          .uses = {current<AnalysedSweep>()},
          .gives = {typeid(MtuReading)},
          .schedule = {.interval = 10min, .timeout = 5min},
          .create = [](Context& context) { return std::make_unique<MtuCollector>(context); }};
}

}  // namespace ibscope::collectors
