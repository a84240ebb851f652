#include "fabric/analysis/degraded.h"

#include <algorithm>
#include <bit>
#include <map>
#include <tuple>

#include "fabric/analysis/links.h"

namespace ibscope {
namespace {

// Returns the number of the highest bit set. An empty mask gives 0, so it never makes a link look degraded.
uint8_t best_enabled(unsigned mask) {
  return static_cast<uint8_t>(std::bit_width(mask >> 1));
}

Degradation compare_with_enabled(LinkRate rate, EnabledRates one, EnabledRates other) {
  const auto speed = static_cast<Speed>(best_enabled(one.speeds & other.speeds));
  const uint8_t lanes = best_enabled(one.widths & other.widths);
  return {.width = lanes > rate.lanes,
          .speed = speed > rate.speed,
          .proper_rate = {std::max(speed, rate.speed), std::max(lanes, rate.lanes)}};
}

// Whether a card such as an HDR100 or NDR200 one explains the rate. It runs two lanes at its top speed or
// four at the speed below, and may have both the top speed and four lanes enabled.
bool is_rate_of_half_rate_card(LinkRate rate, LinkRate enabled) {
  return enabled.lanes == 4 && enabled.speed >= Speed::kHdr &&
         2 * rate.bytes_per_second() == enabled.bytes_per_second();
}

// Marks the links that run at half rate as most of their adapter's model do. Full-rate and half-rate cards
// share a device id, so one adapter alone proves nothing.
void excuse_half_rate_models(const Topology& topology, std::vector<Degradation>& found) {
  struct Model {
    size_t links = 0;
    std::map<std::pair<Speed, uint8_t>, std::vector<size_t>> by_rate;
  };
  std::map<std::pair<uint32_t, uint16_t>, Model> models;
  for (size_t port = 0; port < found.size(); ++port) {
    const Node& node = topology.node_of(port);
    const std::optional<LinkRate>& rate = topology.ports()[port].rate;
    if (node.kind == NodeKind::kAdapter && rate && live_peer(topology, port)) {
      Model& model = models[{node.vendor_id, node.device_id}];
      ++model.links;
      model.by_rate[{rate->speed, rate->lanes}].push_back(port);
    }
  }
  for (const auto& [id, model] : models) {
    for (const auto& [rate, ports] : model.by_rate) {
      if (2 * ports.size() <= model.links ||
          topology.node_index_of(ports.front()) == topology.node_index_of(ports.back())) {
        continue;
      }
      for (const size_t port : ports) {
        if (found[port] && is_rate_of_half_rate_card({rate.first, rate.second}, found[port].proper_rate)) {
          found[port] = {.usual_for_model = true, .proper_rate = found[port].proper_rate};
          found[topology.peer_of(port).value()] = found[port];
        }
      }
    }
  }
}

// A switch's links to other switches, grouped by the peer's tier and model.
auto sibling_links(const Topology& topology, const std::vector<Tier>& tiers, size_t node) {
  std::map<std::tuple<Tier, uint32_t, uint16_t>, std::vector<size_t>> groups;
  for (size_t port = topology.first_port(node); port < topology.first_port(node + 1); ++port) {
    const std::optional<size_t> peer = live_peer(topology, port);
    if (!peer || !topology.ports()[port].rate) {
      continue;
    }
    const size_t far = topology.node_index_of(*peer);
    if (const Node& far_node = topology.nodes()[far]; far_node.is_switch() && far != node) {
      groups[{tiers[far], far_node.vendor_id, far_node.device_id}].push_back(port);
    }
  }
  return groups;
}

void compare_siblings(const Topology& topology, std::vector<size_t>& siblings,
                      std::vector<Degradation>& found) {
  const auto capacity = [&](size_t port) { return topology.ports()[port].rate->bytes_per_second(); };
  std::sort(siblings.begin(), siblings.end(),
            [&](size_t one, size_t other) { return capacity(one) > capacity(other); });
  // The median: more than half of the links are at least this fast.
  const size_t usual = siblings[siblings.size() / 2];
  for (const size_t port : siblings) {
    if (capacity(port) < capacity(usual) && !found[port]) {
      found[port] = {.slower_than_siblings = true, .proper_rate = *topology.ports()[usual].rate};
      found[*topology.peer_of(port)] = found[port];
    }
  }
}

}  // namespace

std::vector<Degradation> find_degraded_links(const Topology& topology, const std::vector<Tier>& tiers) {
  const std::vector<Port>& ports = topology.ports();
  // An aggregation node is inside its switch: there is no cable to mend.
  const auto is_internal = [&](size_t port) { return topology.node_of(port).kind == NodeKind::kAggregation; };
  std::vector<Degradation> found(ports.size());
  for (size_t port = 0; port < ports.size(); ++port) {
    const std::optional<size_t> peer = live_peer(topology, port);
    if (peer && ports[port].rate && !is_internal(port) && !is_internal(*peer)) {
      found[port] = compare_with_enabled(*ports[port].rate, ports[port].enabled, ports[*peer].enabled);
    }
  }
  excuse_half_rate_models(topology, found);
  for (size_t node = 0; node < topology.nodes().size(); ++node) {
    if (topology.nodes()[node].is_switch()) {
      for (auto& [kind_of_peer, siblings] : sibling_links(topology, tiers, node)) {
        compare_siblings(topology, siblings, found);
      }
    }
  }
  return found;
}

std::vector<std::string_view> Degradation::reasons() const {
  std::vector<std::string_view> names;
  for (const auto& [applies, name] :
       {std::pair{width, "width"}, {speed, "speed"}, {slower_than_siblings, "slower_than_siblings"}}) {
    if (applies) {
      names.emplace_back(name);
    }
  }
  return names;
}

std::string_view Degradation::remedy() const {
  return slower_than_siblings ? "Check which speeds and widths its two ports have enabled."
                              : "Reseat or replace the cable.";
}

}  // namespace ibscope
