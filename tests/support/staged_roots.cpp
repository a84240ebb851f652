#include "tests/support/staged_roots.h"

#include <stdexcept>

#include "fabric/counters/analysed_sweep.h"
#include "tests/support/sketch.h"

namespace ibscope::test {

StagedRoots::StagedRoots() {
  Sketch sketch;
  for (int host = 1; host <= 12; ++host) {
    sketch.attach("n" + std::to_string(host), NodeKind::kAdapter, host <= 6 ? "left" : "right");
  }
  sketch.link("left", "spine");
  sketch.link("right", "spine");
  fabric = std::make_shared<const AnalysedTopology>(std::make_shared<const Topology>(sketch.topology()));
  rates = {fabric->topology, std::vector<PortRates>(fabric->topology->ports().size()),
           std::chrono::seconds(10)};
  for (size_t index = 0; index < rates.ports.size(); ++index) {
    PortRates& idle = rates.ports[index];
    idle.utilisation = idle.transmit_bytes_per_second = idle.wait_ticks_per_second = 0;
    if (fabric->topology->node_of(index).is_switch()) {
      idle.stall_share = 0;
    }
  }
}

size_t StagedRoots::port(const std::string& name, int number) const {
  for (const Node& candidate : fabric->topology->nodes()) {
    if (candidate.name == name) {
      return fabric->topology->find_port({candidate.guid, static_cast<uint8_t>(number)}).value();
    }
  }
  throw std::out_of_range("no node is called " + name);
}

Root& StagedRoots::add_incast(const std::string& receiver, const std::vector<Held>& senders) {
  Root& root = add_full_link(fabric->topology->peer_of(port(receiver)).value(), {receiver}, senders);
  root.cause = Cause::kReceiverLinkFull;
  return root;
}

Root& StagedRoots::add_full_link(size_t exit, const std::vector<std::string>& ends,
                                 const std::vector<Held>& senders) {
  Root& root =
      roots.emplace_back(Root{.port = exit, .cause = Cause::kOversubscribed, .lost_bytes_per_second = 1e9});
  for (const std::string& end : ends) {
    root.end_nodes.push_back(node(end));
  }
  for (const Held& sender : senders) {
    root.held_senders.push_back({port(sender.host), sender.share});
  }
  return root;
}

health::FabricState StagedRoots::state() const {
  const auto measured = std::make_shared<const FabricRates>(rates);
  const auto sweep = std::make_shared<Sweep>();
  sweep->topology = fabric->topology;
  sweep->ports.resize(rates.ports.size());
  sweep->reachable.assign(fabric->topology->nodes().size(), true);
  health::FabricState staged{.collectors = {{.name = "topology", .runs = 1, .fresh = true},
                                            {.name = "perf", .runs = 2, .fresh = true},
                                            {.name = "congestion", .runs = 2, .fresh = true}}};
  staged.results.put(fabric);
  staged.results.put(std::make_shared<const AnalysedSweep>(AnalysedSweep{fabric, sweep, measured}));
  staged.results.put(std::make_shared<const FabricCongestion>(FabricCongestion{fabric, measured, roots}));
  staged.results.put(jobs);
  return staged;
}

}  // namespace ibscope::test
