#include "fabric/counters/nonzero_errors.h"

namespace ibscope {

NonzeroErrors::NonzeroErrors(CounterSet dropped) {
  for (const CounterSpec& spec : kCounters) {
    if (spec.group == CounterGroup::kError && !dropped.has(spec.id)) {
      counters_.push_back(spec.id);
    }
  }
}

void NonzeroErrors::add(const Sweep& sweep) {
  std::erase_if(ports_, [&](const auto& entry) { return !sweep.topology->find_port(entry.first); });
  for (size_t port = 0; port < sweep.ports.size(); ++port) {
    const PortId id = sweep.topology->ports()[port].id;
    const auto found = ports_.find(id);
    for (const Counter counter : counters_) {
      const std::optional<uint64_t> count = sweep.ports[port].totals.get(counter);
      if (count && (*count > 0 || (found != ports_.end() && found->second.last_counts.contains(counter)))) {
        OfPort& errors = ports_[id];
        uint64_t& last = errors.last_counts[counter];
        errors.total += *count >= last ? *count - last : *count;
        last = *count;
      }
    }
  }
}

}  // namespace ibscope
