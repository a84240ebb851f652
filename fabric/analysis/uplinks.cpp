#include "fabric/analysis/uplinks.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <tuple>

#include "fabric/analysis/links.h"

namespace ibscope {
namespace {

// Capacities are integers, so that equal sets of links have exactly equal sums.
uint64_t whole_capacity(LinkRate rate) {
  return static_cast<uint64_t>(rate.bytes_per_second());
}

struct LinkTotals {
  SwitchUplinks uplinks;
  uint64_t downlink_count = 0;
  uint64_t switches_above = 0;
};

// Adds up a switch's links. Returns nothing if a link's state or rate is unknown. `degraded` may be empty.
std::optional<LinkTotals> add_up_links(const Topology& topology, const std::vector<Tier>& tiers,
                                       const std::vector<Degradation>& degraded, size_t node) {
  LinkTotals tally{{.node = node}};
  std::set<size_t> above;
  for (size_t index = topology.first_port(node); index < topology.first_port(node + 1); ++index) {
    const std::optional<size_t> peer = cabled_peer(topology, index);
    if (!peer || topology.node_of(*peer).kind == NodeKind::kAggregation) {
      continue;
    }
    const Port& port = topology.ports()[index];
    if (!port.rate || (port.link != LinkStatus::kDown && port.state == PortState::kUnknown)) {
      return std::nullopt;
    }
    const bool works = port.link == LinkStatus::kUp && port.state == PortState::kActive;
    const uint64_t working = works ? whole_capacity(*port.rate) : 0;
    const size_t far = topology.node_index_of(*peer);
    if (tiers[far] > tiers[node]) {
      const bool is_degraded = !degraded.empty() && degraded[index];
      tally.uplinks.working_up += working;
      tally.uplinks.proper_up += whole_capacity(is_degraded ? degraded[index].proper_rate : *port.rate);
      above.insert(far);
    } else if (tiers[far] < tiers[node]) {
      tally.uplinks.working_down += working;
      ++tally.downlink_count;
    }
  }
  tally.switches_above = above.size();
  return tally;
}

// Returns 0 if the expected cabling does not say.
uint64_t expected_uplink_capacity(const ExpectedCabling& expected, Guid guid, Tier tier) {
  const std::optional<size_t> node = expected.topology.find_node(guid);
  if (!node || expected.tiers[*node] != tier) {
    return 0;
  }
  const std::optional<LinkTotals> tally = add_up_links(expected.topology, expected.tiers, {}, *node);
  return tally ? tally->uplinks.proper_up : 0;
}

// A tie goes to the greater value: cables fail more often than they are added.
template <typename Measure>
uint64_t commonest_among(const std::vector<LinkTotals>& tallies, Measure measure) {
  std::map<uint64_t, size_t> counts;
  for (const LinkTotals& tally : tallies) {
    ++counts[measure(tally)];
  }
  return std::max_element(counts.rbegin(), counts.rend(),
                          [](const auto& one, const auto& other) { return one.second < other.second; })
      ->first;
}

// Expects each switch to have at least the commonest uplink capacity of its tier and model. That reveals
// uplinks which were lost before the first walk.
void raise_to_peers(std::vector<LinkTotals>& peers) {
  const uint64_t capacity =
      commonest_among(peers, [](const LinkTotals& one) { return one.uplinks.proper_up; });
  const uint64_t downlinks = commonest_among(peers, [](const LinkTotals& one) { return one.downlink_count; });
  const uint64_t above = commonest_among(peers, [](const LinkTotals& one) { return one.switches_above; });
  for (LinkTotals& tally : peers) {
    // A switch with far fewer links both down and up was built that way, such as a leaf for a few management
    // hosts. Lost cables would not thin out both sides.
    const bool built_smaller = 2 * tally.downlink_count < downlinks && 2 * tally.switches_above < above;
    if (!built_smaller && capacity > tally.uplinks.proper_up) {
      tally.uplinks.proper_up = capacity;
      tally.uplinks.basis = UplinkBasis::kPeers;
    }
  }
}

}  // namespace

std::string_view to_string(UplinkBasis basis) {
  constexpr std::array<std::string_view, 3> kNames{"expected", "seen", "peers"};
  return kNames.at(static_cast<size_t>(basis));
}

double SwitchUplinks::capacity_ratio() const {
  return std::min(1.0, static_cast<double>(working_up) / static_cast<double>(proper_up));
}

std::optional<double> SwitchUplinks::oversubscription() const {
  if (working_up == 0) {
    return std::nullopt;
  }
  return static_cast<double>(working_down) / static_cast<double>(working_up);
}

std::vector<SwitchUplinks> assess_uplinks(const Topology& topology, const std::vector<Tier>& tiers,
                                          const std::vector<Degradation>& degraded,
                                          const ExpectedCabling* expected) {
  std::map<std::tuple<Tier, uint32_t, uint16_t>, std::vector<LinkTotals>> groups;
  for (size_t index = 0; index < topology.nodes().size(); ++index) {
    const Node& node = topology.nodes()[index];
    if (tiers[index] == kNoTier || node.presence != Presence::kSeen) {
      continue;
    }
    if (const std::optional<LinkTotals> tally = add_up_links(topology, tiers, degraded, index)) {
      groups[{tiers[index], node.vendor_id, node.device_id}].push_back(*tally);
    }
  }
  std::vector<SwitchUplinks> assessed;
  for (auto& [tier_and_model, peers] : groups) {
    raise_to_peers(peers);
    for (const LinkTotals& tally : peers) {
      SwitchUplinks uplinks = tally.uplinks;
      const Guid guid = topology.nodes()[uplinks.node].guid;
      const uint64_t planned =
          expected != nullptr ? expected_uplink_capacity(*expected, guid, tiers[uplinks.node]) : 0;
      if (planned > 0) {
        uplinks.proper_up = planned;
        uplinks.basis = UplinkBasis::kExpected;
      }
      if (uplinks.proper_up > 0) {
        assessed.push_back(uplinks);
      }
    }
  }
  return assessed;
}

}  // namespace ibscope
