#include "fabric/counters/sweep.h"

#include <algorithm>

namespace ibscope {

bool Sweep::has_readings(const Endpoint& endpoint) const {
  return std::any_of(endpoint.ports.begin(), endpoint.ports.end(),
                     [this](size_t port) { return !ports[port].totals.known().empty(); });
}

bool Sweep::is_mostly_hidden() const {
  return 2 * static_cast<size_t>(std::count(hidden.begin(), hidden.end(), true)) > ports_wanted;
}

bool Sweep::missed(const Endpoint& endpoint, const Topology& its_topology) const {
  bool tried = false;
  for (const size_t port : endpoint.ports) {
    const std::optional<size_t> same = topology->same_port(its_topology, port);
    if (same && was_to_read(*same) && !is_hidden(*same) && topology->ports()[*same].lid == endpoint.lid) {
      if (!ports[*same].totals.known().empty()) {
        return false;
      }
      tried = true;
    }
  }
  return tried;
}

}  // namespace ibscope
