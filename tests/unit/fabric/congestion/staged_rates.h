#pragma once

#include <fmt/core.h>

#include <map>
#include <set>
#include <string>

#include "fabric/congestion/diagnosis.h"
#include "tests/support/sketch.h"

namespace ibscope::test {

// Rates on a sketched fabric in which every port is idle until it is given a load. Ports go by "name/number".
class StagedRates {
 public:
  using Names = std::set<std::string>;

  explicit StagedRates(const Topology& topology) {
    rates.topology = std::make_shared<const Topology>(topology);
    rates.ports.resize(topology.ports().size());
    for (size_t port = 0; port < rates.ports.size(); ++port) {
      by_name_[name_of(port)] = port;
      load(name_of(port), 0);
    }
  }

  // An adapter shows its stall only as ticks.
  PortRates& load(const std::string& name, double utilisation, double stall = 0) {
    const size_t index = by_name_.at(name);
    const double capacity = rates.topology->ports()[index].rate.value_or(Sketch::kHdr).bytes_per_second();
    PortRates& port = rates.ports[index] = {};
    port.utilisation = utilisation;
    port.transmit_bytes_per_second = utilisation * capacity;
    port.wait_ticks_per_second = stall * capacity / 8;
    if (rates.topology->node_of(index).is_switch()) {
      port.stall_share = stall;
    }
    return port;
  }
  void stick(const std::string& name, double utilisation) {
    PortRates& port = load(name, utilisation);
    port.wait_stuck = true;
    port.stall_share.reset();
    port.wait_ticks_per_second.reset();
  }
  void silence(const std::string& node) {
    for (const auto& [name, port] : by_name_) {
      if (name.starts_with(node + "/")) {
        rates.ports[port] = {};
      }
    }
  }

  std::string name_of(size_t port) const {
    return fmt::format("{}/{}", rates.topology->node_of(port).name, rates.topology->ports()[port].id.number);
  }
  std::string peer_of(const std::string& name) const {
    return name_of(rates.topology->peer_of(by_name_.at(name)).value());
  }
  size_t node_behind(const std::string& name) const {
    return rates.topology->node_index_of(by_name_.at(peer_of(name)));
  }

  // "name/number cause", with a question mark if it is suspected.
  Names describe(const std::vector<Root>& roots) const {
    Names names;
    for (const Root& root : roots) {
      names.insert(
          fmt::format("{} {}{}", name_of(root.port), to_string(root.cause), root.suspected ? "?" : ""));
    }
    return names;
  }
  Names roots() const { return describe(diagnose(rates)); }

  Root root(const std::string& name) const {
    for (Root& found : diagnose(rates)) {
      if (name_of(found.port) == name) {
        return found;
      }
    }
    throw std::out_of_range(name + " is no root");
  }
  Names victims(const std::string& root_name) const {
    Names names;
    for (const Victim& victim : root(root_name).victims) {
      names.insert(name_of(victim.port) + (victim.suspected ? "?" : ""));
    }
    return names;
  }
  bool advises(const std::string& root_name, std::string_view words) const {
    return advice(*rates.topology, root(root_name)).find(words) != std::string::npos;
  }

  FabricRates rates;

 private:
  std::map<std::string, size_t> by_name_;
};

// Ports 1 and 2 of leaf0 to leaf3 lead to spine0 and spine1, and 3 to 6 to hosts. A spine's port N leads to
// leaf N-1.
inline Sketch four_leaves() {
  Sketch sketch;
  sketch.add_pod("", 4, 2, 4);
  return sketch;
}

}  // namespace ibscope::test
