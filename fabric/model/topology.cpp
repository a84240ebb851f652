#include "fabric/model/topology.h"

#include <algorithm>
#include <functional>

namespace ibscope {
namespace {

constexpr uint32_t kNoPeer = UINT32_MAX;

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
    peer_of_port_.push_back(peer ? static_cast<uint32_t>(*peer) : kNoPeer);
    if (!peer) {
      port.peer.reset();
    }
  }
}

std::optional<size_t> Topology::find_node(Guid guid) const {
  return find_sorted(nodes_, &Node::guid, guid);
}

std::optional<size_t> Topology::find_port(PortId id) const {
  return find_sorted(ports_, &Port::id, id);
}

std::optional<size_t> Topology::peer_of(size_t port) const {
  return peer_of_port_[port] == kNoPeer ? std::nullopt : std::optional<size_t>(peer_of_port_[port]);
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
