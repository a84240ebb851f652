#include "fabric/counters/nonzero_errors.h"

#include <algorithm>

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
  // The ports are sorted alike in both.
  auto listed = ports_.begin();
  for (size_t port = 0; port < sweep.ports.size(); ++port) {
    const PortId id = sweep.topology->ports()[port].id;
    const CounterValues& totals = sweep.ports[port].totals;
    if (listed != ports_.end() && listed->first == id) {
      note(totals, (listed++)->second);
    } else if (std::any_of(counters_.begin(), counters_.end(),
                           [&](Counter counter) { return totals.get(counter).value_or(0) > 0; })) {
      note(totals, ports_.emplace_hint(listed, id, OfPort())->second);
    }
  }
}

void NonzeroErrors::note(const CounterValues& totals, OfPort& port) const {
  uint64_t rise = 0;
  bool some_count_stays = false;
  for (const Counter counter : counters_) {
    const std::optional<uint64_t> count = totals.get(counter);
    if (count.value_or(0) == 0 && !port.last_counts.contains(counter)) {
      continue;
    }
    uint64_t& last = port.last_counts[counter];
    const uint64_t now = count.value_or(last);
    some_count_stays |= last > 0 && now >= last;
    rise += now >= last ? now - last : now;
    last = now;
  }
  // increase() takes a fall for a start from 0, which is right only if every count has been cleared.
  port.total = !some_count_stays && rise < port.total ? rise : port.total + rise;
}

}  // namespace ibscope
