#include "lab/packets/routes.h"

#include <algorithm>

namespace ibscope::packets {
namespace {

void add_shortest_ways(const Network& network, size_t host, Routes& routes) {
  std::vector<size_t> hops(network.devices.size(), SIZE_MAX);
  hops[host] = 0;
  std::vector<size_t> queue{host};
  for (size_t next = 0; next < queue.size(); ++next) {
    const size_t nearer = queue[next];
    for (const size_t link : network.devices[nearer].links) {
      const size_t farther = network.links[link].to;
      if (network.links[link].lost || hops[farther] <= hops[nearer]) {
        continue;
      }
      if (hops[farther] == SIZE_MAX) {
        queue.push_back(farther);
      }
      hops[farther] = hops[nearer] + 1;
      routes[farther][host].push_back(Network::reverse(link));
    }
  }
}

}  // namespace

Routes find_routes(const Network& network, Routing routing, Dice& dice) {
  const std::vector<size_t> hosts = network.at_level(0);
  Routes routes(network.devices.size(), std::vector<std::vector<size_t>>(network.devices.size()));
  for (const size_t host : hosts) {
    add_shortest_ways(network, host, routes);
  }
  if (routing == Routing::kAdaptive) {
    return routes;
  }
  std::vector<size_t> uses(network.links.size());
  const auto less_used = [&](size_t one, size_t other) {
    return std::pair(uses[one], one) < std::pair(uses[other], other);
  };
  for (std::vector<std::vector<size_t>>& table : routes) {
    for (const size_t host : routing == Routing::kRegular ? hosts : dice.shuffled(hosts)) {
      if (!table[host].empty()) {
        table[host] = {*std::min_element(table[host].begin(), table[host].end(), less_used)};
        ++uses[table[host].front()];
      }
    }
  }
  return routes;
}

}  // namespace ibscope::packets
