#include "collectors/sm/collector.h"

#include "collectors/context.h"
#include "collectors/sm/metrics.h"
#include "fabric/counters/analysed_sweep.h"
#include "fabric/sm/sm_watch.h"

namespace ibscope::collectors {
namespace {

using namespace std::chrono_literals;

class SmCollector : public Collector {
 public:
  explicit SmCollector(Context& context) : context_(context), watch_(context.clock) {}

  Collected collect(const Inputs& inputs, const Deadline& deadline) override {
    const std::shared_ptr<const AnalysedTopology> fabric = inputs.get<AnalysedTopology>();
    const std::shared_ptr<const AnalysedSweep> swept = inputs.find<AnalysedSweep>();
    const LocalPortPair own_ports = context_.fabric.own_ports();
    const SmReport report =
        watch_.look({*fabric->topology, swept ? swept->sweep.get() : nullptr,
                     context_.fabric.engines(own_ports).smp, own_ports.gsi.lid, deadline});

    if (report.topology_suspect) {
      context_.request_run("topology");
    }

    return {.snapshot = sm_metrics(report, *fabric->topology),
            .results = ResultSet(std::make_shared<const SmReport>(report)),
            .failure =
                report.masters ? "" : "found no master, and cannot tell the state of every subnet manager"};
  }

 private:
  Context& context_;
  SmWatch watch_;
};

}  // namespace

CollectorSpec sm_collector() {
  return {.name = "sm",
          .summary = "Subnet managers: state, priority, activity and failovers",
          .activity = "Asking the subnet managers",
          .reach = Reach::kFabricBySmp,
          .needs = latest<AnalysedTopology>(),
          .uses = {current<AnalysedSweep>()},
          .gives = {typeid(SmReport)},
          .schedule = {.interval = 30s, .timeout = 25s},
          .create = [](Context& context) { return std::make_unique<SmCollector>(context); }};
}

}  // namespace ibscope::collectors
