#pragma once

#include <string>
#include <vector>

#include "fabric/congestion/fabric_congestion.h"
#include "fabric/model/job_table.h"
#include "health/fabric_state.h"

namespace ibscope::test {

// A fabric whose roots, rates and jobs a test writes by hand, so that it does not depend on the diagnosis.
// Hosts n1 to n6 are on ports 1 to 6 of "left", and n7 to n12 on those of "right". Port 7 of each leads to
// "spine". All ports are idle at first.
class StagedRoots {
 public:
  struct Held {
    std::string host;
    std::optional<double> share = 0.5;
  };

  StagedRoots();

  size_t port(const std::string& name, int number = 1) const;
  size_t node(const std::string& name) const { return fabric->topology->node_index_of(port(name)); }
  PortId id(size_t port) const { return fabric->topology->ports()[port].id; }

  // Both add a steady root, and return it until the next is added.
  Root& add_incast(const std::string& receiver, const std::vector<Held>& senders);
  // `ends` are the hosts that send or receive at the link's lower end.
  Root& add_full_link(size_t exit, const std::vector<std::string>& ends, const std::vector<Held>& senders);

  // What collectors that are on and work would give.
  health::FabricState state() const;

  std::shared_ptr<const AnalysedTopology> fabric;
  FabricRates rates;
  std::vector<Root> roots;
  std::shared_ptr<const JobTable> jobs;

  // The text must be literals.
  void run(std::vector<Job> running) { jobs = std::make_shared<const JobTable>(std::move(running)); }
};

}  // namespace ibscope::test
