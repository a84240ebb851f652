#include "fabric/model/topology.h"

#include <algorithm>
#include <functional>

namespace ibscope {
namespace {

template <typename T, typename Key>
void sort_and_keep_first(std::vector<T>& items, Key T::*key) {
  const auto before = [key](const T& left, const T& right) { return left.*key < right.*key; };
  if (!std::is_sorted(items.begin(), items.end(), before)) {
    std::stable_sort(items.begin(), items.end(), before);
  }
  const auto same = [key](const T& left, const T& right) { return left.*key == right.*key; };
  items.erase(std::unique(items.begin(), items.end(), same), items.end());
}

template <typename T, typename Key>
std::optional<size_t> find_sorted(const std::vector<T>& items, Key T::*key, const Key& wanted) {
  const auto found =
      std::partition_point(items.begin(), items.end(), [&](const T& item) { return item.*key < wanted; });
  if (found == items.end() || (*found).*key != wanted) {
    return std::nullopt;
  }
  return found - items.begin();
}

// A plane that is down may have no LID.
bool share_address(const Port& one, const Port& other) {
  return one.port_guid != 0 && one.port_guid == other.port_guid &&
         (one.lid == other.lid || !is_unicast(one.lid) || !is_unicast(other.lid));
}

// A view from one plane, as ibnetdiscover's is, shows each adapter with one lane of its four.
bool looks_like_lone_plane(const Node& node, const Port& port) {
  return node.port_count >= 4 && port.rate == LinkRate{Speed::kXdr, 1};
}

}  // namespace

Topology::Topology(std::vector<Node> nodes, std::vector<Port> ports)
    : nodes_(std::move(nodes)), ports_(std::move(ports)) {
  sort_and_keep_first(nodes_, &Node::guid);
  sort_and_keep_first(ports_, &Port::id);
  std::erase_if(ports_, [this](const Port& port) { return !find_node(port.id.guid); });

  size_t next_port = 0;
  for (uint32_t node = 0; node < nodes_.size(); ++node) {
    for (; next_port < ports_.size() && ports_[next_port].id.guid == nodes_[node].guid; ++next_port) {
      node_of_port_.push_back(node);
    }
    first_port_.push_back(static_cast<uint32_t>(next_port));
  }
  for (Port& port : ports_) {
    const std::optional<size_t> peer = port.peer ? find_port(*port.peer) : std::nullopt;
    peer_of_port_.push_back(peer ? static_cast<uint32_t>(*peer) : kNoPort);
    if (!peer) {
      port.peer.reset();
    }
  }
  first_plane_.resize(ports_.size(), kNoPort);
  for (size_t node = 0; node < nodes_.size(); ++node) {
    if (!nodes_[node].is_switch()) {
      find_planes(node);
    }
  }
}

void Topology::find_planes(size_t node) {
  for (uint32_t port = first_port_[node]; port < first_port_[node + 1]; ++port) {
    uint32_t first = first_port_[node];
    while (first < port && !share_address(ports_[first], ports_[port])) {
      ++first;
    }
    if (first < port || looks_like_lone_plane(nodes_[node], ports_[port])) {
      first_plane_[first] = first_plane_[port] = static_cast<uint32_t>(first_plane(first));
    }
  }
}

bool Topology::is_spare_plane(size_t port) const {
  if (!is_plane(port)) {
    return false;
  }
  const auto rank = [this](size_t plane) { return std::pair(ports_[plane].link != LinkStatus::kUp, plane); };
  for (size_t other = first_plane(port); other < first_port_[node_of_port_[port] + 1]; ++other) {
    if (first_plane(other) == first_plane(port) && is_pollable(other) && rank(other) < rank(port)) {
      return true;
    }
  }
  return false;
}

bool Topology::has_planes() const {
  return std::any_of(first_plane_.begin(), first_plane_.end(),
                     [](uint32_t first) { return first != kNoPort; });
}

std::optional<size_t> Topology::find_node(Guid guid) const {
  return find_sorted(nodes_, &Node::guid, guid);
}

std::optional<size_t> Topology::find_port(PortId id) const {
  return find_sorted(ports_, &Port::id, id);
}

std::optional<size_t> Topology::peer_of(size_t port) const {
  return peer_of_port_[port] == kNoPort ? std::nullopt : std::optional<size_t>(peer_of_port_[port]);
}

std::optional<double> Topology::capacity_of(size_t port) const {
  const std::optional<LinkRate>& rate = ports_[port].rate;
  if (!rate || ports_[port].link == LinkStatus::kDown || node_of(port).presence == Presence::kLeft) {
    return std::nullopt;
  }
  return rate->bytes_per_second();
}

std::span<const Port> Topology::ports_of(size_t node) const {
  return std::span(ports_).subspan(first_port(node), first_port(node + 1) - first_port(node));
}

bool Topology::should_answer(size_t port) const {
  const Node& node = node_of(port);
  const LinkStatus link = ports_[port].link;
  // A switch still answers for a port whose link is down, and its error counters say why it went down.
  const bool linked = link == LinkStatus::kUp || link == LinkStatus::kUnseen ||
                      (link == LinkStatus::kDown && node.is_switch());
  return linked && node.presence != Presence::kLeft;
}

bool Topology::is_pollable(size_t port) const {
  return should_answer(port) && !node_of(port).duplicate_guid && is_unicast(ports_[port].lid);
}

}  // namespace ibscope
