#include "fabric/model/display_names.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <numeric>
#include <unordered_map>

namespace ibscope {
namespace {

// These follow the vendor's prefix, and so differ among most nodes of a fabric.
constexpr int kFewestGuidDigits = 6;

// For each node, how many of its GUID's last hex digits no other GUID of the fabric ends in.
std::vector<int> distinct_guid_digits(const std::vector<Node>& nodes) {
  // In the order of their bits from the lowest up, the GUIDs that end most alike are neighbours.
  std::vector<size_t> order(nodes.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](size_t one, size_t other) {
    const Guid different = nodes[one].guid ^ nodes[other].guid;
    return (nodes[other].guid & different & (~different + 1)) != 0;
  });
  std::vector<int> digits(nodes.size(), kFewestGuidDigits);
  for (size_t place = 1; place < order.size(); ++place) {
    const int needed = std::countr_zero(nodes[order[place - 1]].guid ^ nodes[order[place]].guid) / 4 + 1;
    for (const size_t node : {order[place - 1], order[place]}) {
      digits[node] = std::max(digits[node], needed);
    }
  }
  return digits;
}

// A name from the name map is the operator's choice, whatever it looks like.
bool is_unnamed(const Node& node) {
  return node.name.empty() || (node.name == node.description && is_factory_description(node.description));
}

// Any host can call itself by another node's display name.
bool imitates_display_name(std::string_view name) {
  const size_t before_digits = name.substr(0, name.size() - 1).find_last_not_of("0123456789abcdef");
  return name.ends_with(']') && before_digits != std::string_view::npos && name[before_digits] == '[' &&
         name.size() - before_digits - 2 >= kFewestGuidDigits;
}

// Returns the switch port that an unnamed adapter hangs on. A link that is up counts before a remembered one.
std::optional<size_t> place_of(const Topology& topology, size_t node) {
  std::optional<size_t> remembered;
  if (topology.nodes()[node].kind != NodeKind::kAdapter || !is_unnamed(topology.nodes()[node])) {
    return std::nullopt;
  }
  for (size_t port = topology.first_port(node); port < topology.first_port(node + 1); ++port) {
    const std::optional<size_t> peer = topology.peer_of(port);
    if (!peer || !topology.node_of(*peer).is_switch()) {
      continue;
    }
    if (topology.ports()[port].link == LinkStatus::kUp) {
      return peer;
    }
    remembered = remembered ? remembered : peer;
  }
  return remembered;
}

// Whether the node's display name already says where this port of it leads.
bool is_told_by_its_peer(const Topology& topology, size_t port) {
  const std::optional<size_t> place = place_of(topology, topology.node_index_of(port));
  return place && place == topology.peer_of(port) && !topology.node_of(port).display_name.empty();
}

std::string end_words(const Topology& topology, size_t port) {
  return fmt::format("{} port {}", peer_words(topology, port), topology.ports()[port].id.number);
}

}  // namespace

std::string without_switch_model(std::string_view name) {
  constexpr std::string_view kStart = "MF0;";
  constexpr std::string_view kEnd = "/U1";
  const size_t colon = name.find(':');
  if (!name.starts_with(kStart) || !name.ends_with(kEnd) || colon == std::string_view::npos) {
    return std::string(name);
  }
  name.remove_suffix(kEnd.size());
  const std::string_view module = name.substr(std::min(name.find('/', colon), name.size()));
  return std::string(name.substr(kStart.size(), colon - kStart.size())).append(module);
}

Topology with_display_names(const Topology& topology) {
  std::vector<Node> nodes = topology.nodes();
  const std::vector<int> digits = distinct_guid_digits(nodes);
  const auto tagged = [&](std::string_view text, size_t node) {
    const std::string guid = format_guid(nodes[node].guid);
    return fmt::format("{} [{}]", text, guid.substr(guid.size() - static_cast<size_t>(digits[node])));
  };
  std::unordered_map<std::string, size_t> bearers;
  for (const Node& node : nodes) {
    ++bearers[without_switch_model(node.name)];
  }
  for (size_t index = 0; index < nodes.size(); ++index) {
    Node& node = nodes[index];
    if (node.name.empty()) {
      node.display_name = format_guid(node.guid);
    } else if (is_unnamed(node) || bearers[without_switch_model(node.name)] > 1 ||
               imitates_display_name(node.name)) {
      node.display_name = tagged(node.name, index);
    } else {
      node.display_name.clear();
    }
  }
  // Adapters come second, since they are told by their switches' display names.
  for (size_t index = 0; index < nodes.size(); ++index) {
    if (const std::optional<size_t> place = place_of(topology, index)) {
      nodes[index].display_name =
          tagged(fmt::format("adapter on {} port {}", node_words(nodes[topology.node_index_of(*place)]),
                             topology.ports()[*place].id.number),
                 index);
    }
  }
  return {std::move(nodes), topology.ports()};
}

std::string node_words(const Node& node) {
  if (!node.display_name.empty()) {
    return node.display_name;
  }
  return node.name.empty() ? format_guid(node.guid) : node.name;
}

std::string peer_words(const Topology& topology, size_t port) {
  const std::string words = node_words(topology.node_of(port));
  const size_t tag = words.rfind(" [");
  return tag != std::string::npos && is_told_by_its_peer(topology, port) ? "adapter" + words.substr(tag)
                                                                         : words;
}

std::string port_words(const Topology& topology, size_t port) {
  const std::string node = node_words(topology.node_of(port));
  const unsigned number = topology.ports()[port].id.number;
  // Most adapters have one port, and "adapter on leaf-1 port 3" has said which cable is meant.
  return number == 1 && is_told_by_its_peer(topology, port) ? node : fmt::format("{} port {}", node, number);
}

std::string port_and_peer_words(const Topology& topology, size_t port) {
  const std::optional<size_t> peer = topology.peer_of(port);
  return peer ? fmt::format("{} (to {})", end_words(topology, port), end_words(topology, *peer))
              : port_words(topology, port);
}

std::string link_words(const Topology& topology, size_t port) {
  const std::optional<size_t> peer = topology.peer_of(port);
  return peer ? fmt::format("{} to {}", end_words(topology, port), end_words(topology, *peer))
              : port_words(topology, port);
}

}  // namespace ibscope
