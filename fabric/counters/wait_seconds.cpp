#include "fabric/counters/wait_seconds.h"

namespace ibscope {
namespace {

constexpr uint8_t kQuantumTick = 7;

double bytes_per_tick(const Node& node, LinkRate rate, std::optional<uint8_t> reported_tick,
                      const TickOverrides& overrides) {
  if (!node.is_switch()) {
    return overrides.adapter_bytes;
  }
  const std::optional<uint8_t> tick = reported_tick ? reported_tick : documented_tick(node);
  if (!tick) {
    return overrides.switch_bytes;
  }
  // The specification counts for each lane; the Quantum family counts for the whole port.
  const bool quantum = node.vendor_id == kMellanoxVendorId && *tick == kQuantumTick;
  return (*tick + 1) * (quantum ? 1 : rate.lanes);
}

}  // namespace

std::optional<uint8_t> documented_tick(const Node& node) {
  if (node.vendor_id != kMellanoxVendorId) {
    return std::nullopt;
  }
  switch (node.device_id) {
    case 0xc738:  // SwitchX
    case 0xc739:
    case 0xc73a:
    case 0xc73b:
    case 0xcb20:  // Switch-IB
    case 0xcf08:  // Switch-IB 2
      return 31;
    case 0xd2f0:  // Quantum
    case 0xd2f2:  // Quantum-2
      return kQuantumTick;
    default:
      return std::nullopt;
  }
}

std::optional<double> seconds_per_tick(const Node& node, LinkRate rate, std::optional<uint8_t> reported_tick,
                                       const TickOverrides& overrides) {
  const double bytes = bytes_per_tick(node, rate, reported_tick, overrides);
  return bytes > 0 ? std::optional(bytes / rate.bytes_per_second()) : std::nullopt;
}

WaitSeconds::WaitSeconds(const SavedCounters::WaitBase& saved)
    : base_ticks_(saved.ticks), base_seconds_(saved.seconds), seconds_per_tick_(saved.seconds_per_tick) {}

double WaitSeconds::update(uint64_t ticks, double seconds_per_tick) {
  if (ticks < last_ticks_.value_or(base_ticks_)) {
    // A 64-bit counter was cleared. The seconds start again with it, as an ordinary reset.
    base_ticks_ = 0;
    base_seconds_ = 0;
  } else if (seconds_per_tick_ != 0 && seconds_per_tick != seconds_per_tick_) {
    const uint64_t change_at = last_ticks_.value_or(ticks);
    base_seconds_ = seconds_at(change_at);
    base_ticks_ = change_at;
  }
  seconds_per_tick_ = seconds_per_tick;
  last_ticks_ = ticks;
  return seconds_at(ticks);
}

std::optional<SavedCounters::WaitBase> WaitSeconds::to_save() const {
  if (base_ticks_ == 0) {
    return std::nullopt;
  }
  return SavedCounters::WaitBase{{}, base_ticks_, base_seconds_, seconds_per_tick_};
}

// In this form rounding can never make the result fall, which Prometheus would read as a reset.
double WaitSeconds::seconds_at(uint64_t ticks) const {
  return base_seconds_ + static_cast<double>(ticks - base_ticks_) * seconds_per_tick_;
}

}  // namespace ibscope
