#include "lab/packets/network.h"

#include <algorithm>

namespace ibscope::packets {
namespace {

// Returns the spines.
std::vector<size_t> add_pod(Network& network, size_t leaves, size_t hosts_per_leaf, size_t spine_count,
                            size_t cables) {
  std::vector<size_t> spines(spine_count);
  std::generate(spines.begin(), spines.end(), [&] { return network.add_device(2); });
  for (size_t count = 0; count < leaves; ++count) {
    const size_t leaf = network.add_device(1);
    for (size_t host = 0; host < hosts_per_leaf; ++host) {
      network.add_cable(network.add_device(0), leaf);
    }
    for (size_t cable = 0; cable < spine_count * cables; ++cable) {
      network.add_cable(leaf, spines[cable / cables]);
    }
  }
  return spines;
}

}  // namespace

size_t Network::add_device(unsigned level) {
  devices.push_back({level});
  return devices.size() - 1;
}

size_t Network::add_cable(size_t lower, size_t upper) {
  for (const auto& [from, to] : {std::pair{lower, upper}, {upper, lower}}) {
    devices[from].links.push_back(links.size());
    links.push_back({.from = from, .to = to, .port = static_cast<uint8_t>(devices[from].links.size())});
  }
  return links.size() - 2;
}

std::vector<size_t> Network::at_level(unsigned level) const {
  std::vector<size_t> found;
  for (size_t device = 0; device < devices.size(); ++device) {
    if (devices[device].level == level) {
      found.push_back(device);
    }
  }
  return found;
}

std::vector<size_t> Network::uplinks(size_t device) const {
  std::vector<size_t> found = devices[device].links;
  std::erase_if(found, [this](size_t link) { return !goes_up(link); });
  return found;
}

std::vector<size_t> Network::below(size_t device) const {
  std::vector<size_t> found;
  for (const size_t link : devices[device].links) {
    if (!goes_up(link) && (found.empty() || found.back() != links[link].to)) {
      found.push_back(links[link].to);
    }
  }
  return found;
}

std::optional<size_t> Network::working_link(size_t from, size_t to) const {
  for (const size_t link : devices[from].links) {
    if (links[link].to == to && !links[link].lost) {
      return link;
    }
  }
  return std::nullopt;
}

Network random_two_tier_tree(Dice& dice) {
  const size_t leaves = dice.whole(4, 8);
  const size_t hosts_per_leaf = dice.whole(4, 8);
  const size_t spines = dice.whole(2, 4);
  Network network;
  add_pod(network, leaves, hosts_per_leaf, spines, 2 * spines <= hosts_per_leaf ? dice.whole(1, 2) : 1);
  return network;
}

Network random_large_tree(Dice& dice) {
  const size_t leaves = dice.whole(16, 32);
  const size_t hosts_per_leaf = dice.chance(0.5) ? 8 : 16;
  Network network;
  add_pod(network, leaves, hosts_per_leaf, hosts_per_leaf / dice.whole(1, 2), 1);
  return network;
}

Network random_three_tier_tree(Dice& dice) {
  const size_t pods = dice.whole(2, 4);
  const size_t leaves = dice.whole(2, 3);
  const size_t hosts_per_leaf = dice.whole(3, 6);
  const size_t spine_count = dice.whole(2, 3);
  const size_t cores_per_spine = dice.whole(2, leaves);
  Network network;
  std::vector<size_t> cores(spine_count * cores_per_spine);
  std::generate(cores.begin(), cores.end(), [&] { return network.add_device(3); });
  for (size_t pod = 0; pod < pods; ++pod) {
    const std::vector<size_t> spines = add_pod(network, leaves, hosts_per_leaf, spine_count, 1);
    for (size_t core = 0; core < cores.size(); ++core) {
      network.add_cable(spines[core / cores_per_spine], cores[core]);
    }
  }
  return network;
}

}  // namespace ibscope::packets
