#include "tests/support/published_sweep.h"
#include "fabric/counters/analysed_sweep.h"

namespace ibscope::test {

void publish_sweep(Rig& rig, bool silence_confirmed) {
  const std::shared_ptr<const AnalysedTopology> fabric = rig.result<AnalysedTopology>();
  const Topology& topology = *fabric->topology;
  const auto sweep = std::make_shared<Sweep>();
  sweep->topology = fabric->topology;
  for (const Node& node : topology.nodes()) {
    const bool silent = rig.fabric.node(node.guid).silent;
    sweep->reachable.push_back(silent && !silence_confirmed ? std::nullopt : std::optional(!silent));
  }
  for (size_t index = 0; index < topology.ports().size(); ++index) {
    const PortId id = topology.ports()[index].id;
    const fake::Node& node = rig.fabric.node(id.guid);
    PortSample& sample = sweep->ports.emplace_back();
    if (node.silent || !topology.is_pollable(index)) {
      continue;
    }
    sample.time = rig.clock.now();
    sample.capabilities = node.capabilities;
    for (const CounterSpec& spec : kCounters) {
      const uint64_t total = rig.fabric.port(id).wide.at(static_cast<size_t>(spec.id));
      const bool stuck = node.capabilities.sources().narrow.has(spec.id) && total >= spec.narrow.maximum();
      sample.totals.set(spec.id, stuck ? spec.narrow.maximum() : total);
      if (stuck) {
        sample.saturated.add(spec.id);
      }
    }
  }
  rig.publish(std::make_shared<const AnalysedSweep>(AnalysedSweep{fabric, sweep}));
}

void swap_lids(fake::Fabric& fabric, PortId one, PortId other) {
  const Lid first = fabric.port(one).lid;
  fabric.set_lid(one, fabric.port(other).lid);
  fabric.set_lid(other, first);
}

}  // namespace ibscope::test
