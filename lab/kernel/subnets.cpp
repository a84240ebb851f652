#include "lab/kernel/subnets.h"

#include <cmath>
#include <utility>

#include "support/error.h"

namespace ibscope::fake {

Fabric& Subnets::add_subnet() {
  Fabric& fabric = fabrics_.emplace_back(system_clock());
  fabric.round_trip = fabric.service_time = {};
  fabric.on_request = [this](Exchange& exchange) {
    if (exchange.node != nullptr && !exchange.is_smp() &&
        exchange.port_select() < exchange.node->ports.size()) {
      port({exchange.node->guid, exchange.port_select()});
    }
  };
  return fabric;
}

Fabric& Subnets::newest() {
  if (fabrics_.empty()) {
    throw Error("there is no subnet yet");
  }
  return fabrics_.back();
}

Fabric& Subnets::fabric_of(Guid guid) {
  for (Fabric& fabric : fabrics_) {
    if (fabric.nodes().contains(guid)) {
      return fabric;
    }
  }
  throw Error("there is no node " + format_guid(guid));
}

Port& Subnets::port(PortId id) {
  Port& found = fabric_of(id.guid).port(id);
  if (const auto running = running_.find(id); running != running_.end()) {
    const TimePoint now = system_clock().now();
    const double seconds = to_seconds(now - std::exchange(running->second.counted_until, now));
    for (auto& [counter, pace] : running->second.counters) {
      double events = 0;
      pace.fraction = std::modf(pace.fraction + (found.peer ? pace.per_second * seconds : 0), &events);
      found.count(counter, static_cast<uint64_t>(events));
    }
  }
  return found;
}

void Subnets::set_rate(PortId id, Counter counter, double per_second) {
  port(id);
  RunningPort& running = running_.try_emplace(id, RunningPort{system_clock().now(), {}}).first->second;
  running.counters[counter].per_second = per_second;
}

void Subnets::stop_counters() {
  for (const auto& [id, running] : running_) {
    port(id);
  }
  running_.clear();
}

std::optional<TimePoint> Subnets::carry_out(Exchange& exchange) {
  Fabric& fabric = fabric_of(exchange.origin.guid);
  const std::optional<TimePoint> arrival = fabric.carry_out(exchange);
  RequestCounts& counts = requests_[{exchange.node != nullptr ? exchange.node->guid : 0, exchange.request[1],
                                     exchange.request[3], exchange.attribute()}];
  ++counts.sent;
  counts.m_key_traps += std::exchange(fabric.m_key_traps, 0);
  counts.p_key_traps += std::exchange(fabric.p_key_traps, 0);
  counts.vs_key_traps += std::exchange(fabric.vs_key_traps, 0);
  return arrival;
}

size_t Subnets::harmful_requests() const {
  size_t count = 0;
  for (const Fabric& fabric : fabrics_) {
    count += fabric.harmful_requests;
  }
  return count;
}

}  // namespace ibscope::fake
