#pragma once

#include <map>
#include <memory>

#include "fabric/details/detail_counters.h"
#include "fabric/model/topology.h"
#include "fabric/polling/attribute_probe.h"
#include "fabric/state/saved_counters.h"

namespace ibscope {

struct DeviceDetailMemory {
  std::array<AttributeProbe, kDetailAttributeCount> attributes;
  AttributeProbe port_info_extended;
};

struct PortDetailMemory {
  // The FEC mode is negotiated, so it holds until the link is trained again.
  struct Training {
    LinkRate rate;
    std::optional<uint64_t> times_downed;

    bool operator==(const Training&) const = default;
  };

  std::shared_ptr<const DetailCounters> counters;  // Null until something is known.
  // The port's discard and receive error totals when their breakdowns by reason were last read.
  uint64_t discards = 0;
  uint64_t receive_errors = 0;
  std::optional<Training> fec_asked_in;
  std::optional<FecLayout> fec_layout;
};

// What is carried from one reading of the details to the next.
struct DetailMemory {
  std::map<PortId, DeviceDetailMemory> devices;  // By Endpoint::id.
  std::map<PortId, PortDetailMemory> ports;
  DetailAttributeSet answered_somewhere;

  // Skips saved entries that are invalid.
  static DetailMemory from_saved(const SavedCounters& saved);
  // Saves only the counters that have been cleared: the hardware still holds the others' whole counts.
  SavedCounters to_saved() const;

  void forget_all_but(const Topology& topology);
};

}  // namespace ibscope
