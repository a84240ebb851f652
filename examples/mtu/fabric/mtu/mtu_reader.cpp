#include "fabric/mtu/mtu_reader.h"

namespace ibscope {

MtuReader::MtuReader(std::shared_ptr<const Topology> topology, Engine& smp, const Deadline& deadline)
    : reading_{std::move(topology)}, smp_(smp), deadline_(deadline) {
  for (size_t port = 0; port < reading_.topology->ports().size(); ++port) {
    if (!reading_.topology->node_of(port).is_switch() && reading_.topology->is_pollable(port)) {
      reading_.bytes_by_port[port] = std::nullopt;
    }
  }
}

bool MtuReader::read(std::span<const Endpoint> group, std::span<BackgroundScan::Response> responses) {
  using enum BackgroundScan::Response;
  unconfirmed_.clear();
  const auto on_reply = [&](const Request& request, const Reply& reply) {
    responses[request.tag] = reply.outcome == Outcome::kSilent ? kIgnored : kAnswered;
    // The codes 1 to 5 stand for 256 to 4096 bytes.
    const unsigned code = reply.ok() ? port_info_field::kNeighborMtu.read(reply.data) : 0;
    if (code >= 1 && code <= 5) {
      unconfirmed_[request.tag] = {group[request.tag].ports.front(), 128U << code};
    }
  };
  Batch batch(on_reply, Priority::kBackground);
  for (size_t member = 0; member < group.size(); ++member) {
    if (reading_.bytes_by_port.contains(group[member].ports.front())) {
      batch.add({.lid = group[member].lid,
                 .attribute = smp_attribute::kPortInfo,
                 .modifier = group[member].id.number,
                 .tag = member});
    }
  }
  return smp_.run(batch, deadline_);
}

void MtuReader::keep(size_t member) {
  if (const auto found = unconfirmed_.find(member); found != unconfirmed_.end()) {
    const auto [port, bytes] = found->second;
    reading_.bytes_by_port[port] = bytes;
  }
}

}  // namespace ibscope
