#include "fabric/details/detail_memory.h"

namespace ibscope {

DetailMemory DetailMemory::from_saved(const SavedCounters& saved) {
  std::map<std::string, size_t> slot_by_key;
  for (size_t slot = 0; slot < kDetailSlotCount; ++slot) {
    slot_by_key[detail_slots()[slot].key()] = slot;
  }
  DetailMemory memory;
  for (const SavedCounters::Count& count : saved.counts) {
    const std::optional<PortId> id = parse_port_id(count.port);
    const auto slot = slot_by_key.find(count.counter);
    if (id && slot != slot_by_key.end() && count.last <= detail_slots()[slot->second].maximum()) {
      std::shared_ptr<const DetailCounters>& known = memory.ports[*id].counters;
      DetailCounters counters = known ? *known : DetailCounters();
      counters.restore(slot->second, {.carried_over = count.carried_over, .last = count.last});
      known = std::make_shared<const DetailCounters>(std::move(counters));
    }
  }
  return memory;
}

SavedCounters DetailMemory::to_saved() const {
  SavedCounters saved;
  for (const auto& [id, port] : ports) {
    for (size_t slot = 0; port.counters && slot < kDetailSlotCount; ++slot) {
      const NarrowCounter counter = port.counters->at(slot);
      if (counter.carried_over != 0) {
        saved.counts.push_back(
            {to_string(id), detail_slots()[slot].key(), counter.carried_over, counter.last});
      }
    }
  }
  return saved;
}

void DetailMemory::forget_all_but(const Topology& topology) {
  std::erase_if(devices, [&](const auto& device) { return !topology.find_node(device.first.guid); });
  std::erase_if(ports, [&](const auto& port) { return !topology.find_port(port.first); });
}

}  // namespace ibscope
