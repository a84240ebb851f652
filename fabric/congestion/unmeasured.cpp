#include "fabric/congestion/unmeasured.h"

namespace ibscope {

Unmeasured why_unmeasured(const Topology& topology, size_t port, const PortRates& rates) {
  // A port that cannot be polled, as for want of a LID, may carry traffic all the same.
  const LinkStatus link = topology.ports()[port].link;
  const bool may_carry_traffic = (link == LinkStatus::kUp || link == LinkStatus::kUnseen) &&
                                 topology.node_of(port).presence != Presence::kLeft;
  if (!may_carry_traffic || rates.stall_share || rates.wait_ticks_per_second == 0.0) {
    return Unmeasured::kNo;
  }
  if (rates.not_polled) {
    return Unmeasured::kNotPolled;
  }
  if (rates.wait_stuck) {
    return Unmeasured::kStuck;
  }
  if (rates.tick_length_unknown()) {
    return Unmeasured::kTickUnknown;
  }
  return rates.transmit_bytes_per_second ? Unmeasured::kUncounted : Unmeasured::kUnread;
}

}  // namespace ibscope
