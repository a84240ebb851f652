#include "fabric/polling/contact.h"

#include <algorithm>

namespace ibscope {

std::vector<Contact> contacts_of(const Topology& topology) {
  std::vector<Contact> contacts;
  for (size_t index = 0; index < topology.ports().size(); ++index) {
    if (!topology.is_pollable(index)) {
      continue;
    }
    const Port& port = topology.ports()[index];
    const Node& node = topology.node_of(index);
    const PortId id = node.is_switch() ? PortId{port.id.guid, 0} : port.id;
    if (contacts.empty() || contacts.back().id != id) {
      contacts.push_back({id, port.port_guid, port.lid,
                          node.is_switch() ? node.runs_subnet_manager : port.runs_subnet_manager});
    }
    contacts.back().ports.push_back(index);
  }
  return contacts;
}

bool was_missed(const Contact& contact, const Topology& topology, const Sweep* sweep) {
  if (sweep == nullptr) {
    return false;
  }
  const Topology& swept = *sweep->topology;
  bool tried = false;
  for (const size_t port : contact.ports) {
    const std::optional<size_t> same = swept.find_port(topology.ports()[port].id);
    if (same && sweep->was_to_read(*same) && swept.ports()[*same].lid == contact.lid) {
      if (!sweep->ports[*same].totals.known().empty()) {
        return false;
      }
      tried = true;
    }
  }
  return tried;
}

void GrowingPause::fail(TimePoint now, const Limits& limits) {
  constexpr unsigned kMaxDoublings = 12;
  if (++failures_ > limits.failures_forgiven) {
    const unsigned doublings = std::min(failures_ - limits.failures_forgiven - 1, kMaxDoublings);
    until_ = now + std::min(limits.first * (1 << doublings), limits.longest);
  }
}

}  // namespace ibscope
