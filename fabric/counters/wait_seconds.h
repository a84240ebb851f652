#pragma once

#include <optional>

#include "fabric/model/topology.h"
#include "fabric/state/saved_counters.h"

namespace ibscope {

// The operator's figures for ports whose tick is not known: bytes of capacity lost for each count, or 0.
struct TickOverrides {
  double adapter_bytes = 0;
  double switch_bytes = 0;
};

// The Tick that the vendor documents for this model of switch.
std::optional<uint8_t> documented_tick(const Node& node);

// How long one count of PortXmitWait is. `reported_tick` is from PortSamplesControl, if the switch gave it.
std::optional<double> seconds_per_tick(const Node& node, LinkRate rate, std::optional<uint8_t> reported_tick,
                                       const TickOverrides& overrides);

// Turns a port's ticks into seconds, each increase at the length that a tick had then.
class WaitSeconds {
 public:
  WaitSeconds() = default;
  explicit WaitSeconds(const SavedCounters::WaitBase& saved);

  double update(uint64_t ticks, double seconds_per_tick);
  // Sets the length of the ticks counted before a restart, unless it is known already.
  void assume_past_tick(double seconds) {
    seconds_per_tick_ = seconds_per_tick_ != 0 ? seconds_per_tick_ : seconds;
  }

  // Returns nothing while there is no base to save, and the seconds follow from the ticks alone.
  std::optional<SavedCounters::WaitBase> to_save() const;

 private:
  double seconds_at(uint64_t ticks) const;

  uint64_t base_ticks_ = 0;
  double base_seconds_ = 0;
  double seconds_per_tick_ = 0;
  std::optional<uint64_t> last_ticks_;
};

}  // namespace ibscope
