#include "fabric/counters/rising_errors.h"

namespace ibscope {

void RisingErrors::note(const std::string& device, PortId port, const PortSample& before,
                        const PortSample& after) {
#pragma GCC unroll 32
  for (const CounterSpec& spec : kCounters) {
    const std::optional<uint64_t> from = before.totals.get(spec.id);
    const std::optional<uint64_t> to = after.totals.get(spec.id);
    if (spec.group == CounterGroup::kError && from && to && *to > *from) {
      Rise& rise =
          rises_.try_emplace({device, port, spec.id}, Rise{0, before.time, after.time}).first->second;
      rise.count += *to - *from;
      rise.last = after.time;
    }
  }
}

void RisingErrors::note(const Sweep& before, const Sweep& after) {
  for (size_t index = 0; index < after.ports.size(); ++index) {
    if (const auto earlier = before.topology->same_port(*after.topology, index)) {
      note({}, after.topology->ports()[index].id, before.ports[*earlier], after.ports[index]);
    }
  }
}

void RisingErrors::forget_quiet(TimePoint now) {
  std::erase_if(rises_, [now](const auto& entry) { return now - entry.second.last > kQuietTime; });
}

std::vector<std::pair<Counter, uint64_t>> RisingErrors::rises_of(const std::string& device,
                                                                 PortId port) const {
  std::vector<std::pair<Counter, uint64_t>> found;
  for (auto rise = rises_.lower_bound({device, port, Counter{}});
       rise != rises_.end() && rise->first.port == port && rise->first.device == device; ++rise) {
    found.emplace_back(rise->first.counter, rise->second.count);
  }
  return found;
}

}  // namespace ibscope
