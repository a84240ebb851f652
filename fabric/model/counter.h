#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace ibscope {

// The port counters of PerfMgt, in the order of kCounters.
enum class Counter : uint8_t {
  kXmitData,
  kRcvData,
  kXmitPackets,
  kRcvPackets,
  kUnicastXmitPackets,
  kUnicastRcvPackets,
  kMulticastXmitPackets,
  kMulticastRcvPackets,
  kXmitWait,
  kSymbolError,
  kLinkErrorRecovery,
  kLinkDowned,
  kRcvErrors,
  kRcvRemotePhysicalErrors,
  kRcvSwitchRelayErrors,
  kXmitDiscards,
  kXmitConstraintErrors,
  kRcvConstraintErrors,
  kLocalLinkIntegrityErrors,
  kExcessiveBufferOverrunErrors,
  kVl15Dropped,
  kQp1Dropped,
};

constexpr size_t kCounterCount = 22;

enum class CounterGroup : uint8_t { kTraffic, kUnicastMulticast, kWait, kError };

// A counter's place in PortCounters.
struct NarrowField {
  uint16_t bit_offset = 0;
  uint8_t bits = 0;       // 0 if PortCounters does not have it.
  uint8_t clear_bit = 0;  // In CounterSelect; from 16 on, in CounterSelect2.

  constexpr uint64_t maximum() const { return (uint64_t{1} << bits) - 1; }
};

struct CounterSpec {
  Counter id;
  CounterGroup group;
  std::string_view ib_name;  // As perfquery prints it.
  NarrowField narrow;
  uint8_t wide_offset;               // Of its 64 bits in PortCountersExtended, in bytes.
  std::string_view label;            // The value of the `counter` label.
  std::string_view sysfs_file;       // In counters/.
  std::string_view sysfs_wide_file;  // In the counters_ext/ of older drivers.
  std::string_view metric;           // After "infiniband_port_" or "infiniband_local_".
  uint8_t scale;                     // Metric units for each count.
  std::string_view help;
};

namespace counter_table {

constexpr CounterSpec error(Counter id, std::string_view ib_name, NarrowField narrow, uint8_t wide_offset,
                            std::string_view label, std::optional<std::string_view> sysfs_file = {}) {
  return {id,
          CounterGroup::kError,
          ib_name,
          narrow,
          wide_offset,
          label,
          sysfs_file.value_or(label),
          "",
          "errors_total",
          1,
          "Error and discard counters of PortCounters, such as SymbolErrorCounter and PortXmitDiscards."};
}

using enum Counter;
using enum CounterGroup;

// clang-format off
inline constexpr std::array<CounterSpec, kCounterCount> kCounters{{
    {kXmitData, kTraffic, "PortXmitData", {24 * 8, 32, 12}, 8,
     "port_xmit_data", "port_xmit_data", "port_xmit_data_64",
     "transmit_bytes_total", 4, "Bytes sent (PortXmitData times 4)."},
    {kRcvData, kTraffic, "PortRcvData", {28 * 8, 32, 13}, 16,
     "port_rcv_data", "port_rcv_data", "port_rcv_data_64",
     "receive_bytes_total", 4, "Bytes received (PortRcvData times 4)."},
    {kXmitPackets, kTraffic, "PortXmitPkts", {32 * 8, 32, 14}, 24,
     "port_xmit_packets", "port_xmit_packets", "port_xmit_packets_64",
     "transmit_packets_total", 1, "Packets sent (PortXmitPkts)."},
    {kRcvPackets, kTraffic, "PortRcvPkts", {36 * 8, 32, 15}, 32,
     "port_rcv_packets", "port_rcv_packets", "port_rcv_packets_64",
     "receive_packets_total", 1, "Packets received (PortRcvPkts)."},
    {kUnicastXmitPackets, kUnicastMulticast, "PortUnicastXmitPkts", {}, 40,
     "unicast_xmit_packets", "unicast_xmit_packets", "port_unicast_xmit_packets",
     "unicast_transmit_packets_total", 1, "Unicast packets sent (PortUnicastXmitPkts)."},
    {kUnicastRcvPackets, kUnicastMulticast, "PortUnicastRcvPkts", {}, 48,
     "unicast_rcv_packets", "unicast_rcv_packets", "port_unicast_rcv_packets",
     "unicast_receive_packets_total", 1, "Unicast packets received (PortUnicastRcvPkts)."},
    {kMulticastXmitPackets, kUnicastMulticast, "PortMulticastXmitPkts", {}, 56,
     "multicast_xmit_packets", "multicast_xmit_packets", "port_multicast_xmit_packets",
     "multicast_transmit_packets_total", 1, "Multicast packets sent (PortMulticastXmitPkts)."},
    {kMulticastRcvPackets, kUnicastMulticast, "PortMulticastRcvPkts", {}, 64,
     "multicast_rcv_packets", "multicast_rcv_packets", "port_multicast_rcv_packets",
     "multicast_receive_packets_total", 1, "Multicast packets received (PortMulticastRcvPkts)."},
    {kXmitWait, kWait, "PortXmitWait", {40 * 8, 32, 16}, 168,
     "port_xmit_wait", "port_xmit_wait", "",
     "transmit_wait_ticks_total", 1, "Ticks in which the port had data to send and sent none (PortXmitWait)."},
    error(kSymbolError, "SymbolErrorCounter", {4 * 8, 16, 0}, 72, "symbol_error"),
    error(kLinkErrorRecovery, "LinkErrorRecoveryCounter", {6 * 8, 8, 1}, 80, "link_error_recovery"),
    error(kLinkDowned, "LinkDownedCounter", {7 * 8, 8, 2}, 88, "link_downed"),
    error(kRcvErrors, "PortRcvErrors", {8 * 8, 16, 3}, 96, "port_rcv_errors"),
    error(kRcvRemotePhysicalErrors, "PortRcvRemotePhysicalErrors", {10 * 8, 16, 4}, 104,
          "port_rcv_remote_physical_errors"),
    error(kRcvSwitchRelayErrors, "PortRcvSwitchRelayErrors", {12 * 8, 16, 5}, 112,
          "port_rcv_switch_relay_errors"),
    error(kXmitDiscards, "PortXmitDiscards", {14 * 8, 16, 6}, 120, "port_xmit_discards"),
    error(kXmitConstraintErrors, "PortXmitConstraintErrors", {16 * 8, 8, 7}, 128,
          "port_xmit_constraint_errors"),
    error(kRcvConstraintErrors, "PortRcvConstraintErrors", {17 * 8, 8, 8}, 136, "port_rcv_constraint_errors"),
    error(kLocalLinkIntegrityErrors, "LocalLinkIntegrityErrors", {19 * 8, 4, 9}, 144,
          "local_link_integrity_errors"),
    error(kExcessiveBufferOverrunErrors, "ExcessiveBufferOverrunErrors", {19 * 8 + 4, 4, 10}, 152,
          "excessive_buffer_overrun_errors"),
    error(kVl15Dropped, "VL15Dropped", {22 * 8, 16, 11}, 160, "vl15_dropped", "VL15_dropped"),
    error(kQp1Dropped, "QP1Dropped", {20 * 8, 16, 17}, 176, "qp1_dropped", ""),
}};
// clang-format on

}  // namespace counter_table

using counter_table::kCounters;

constexpr const CounterSpec& spec_of(Counter counter) {
  return kCounters[static_cast<size_t>(counter)];
}

// Whether a 64-bit reading is too high to be a count. NDR hardware has shown 2^64 - 40, which is a negative
// number. No link has errors or waits enough to come near that.
constexpr bool is_no_count(const CounterSpec& spec, uint64_t reading) {
  return (spec.group == CounterGroup::kError || spec.group == CounterGroup::kWait) &&
         reading >= uint64_t{0xFFFF} << 48;
}

class CounterSet {
 public:
  constexpr bool has(Counter counter) const { return (bits_ & bit(counter)) != 0; }
  constexpr bool empty() const { return bits_ == 0; }
  constexpr void add(Counter counter) { bits_ |= bit(counter); }
  constexpr void add(CounterSet others) { bits_ |= others.bits_; }
  constexpr void remove(CounterSet others) { bits_ &= ~others.bits_; }
  bool operator==(const CounterSet&) const = default;

 private:
  static constexpr uint32_t bit(Counter counter) { return uint32_t{1} << static_cast<unsigned>(counter); }

  uint32_t bits_ = 0;
};

// A value for some of the counters.
class CounterValues {
 public:
  std::optional<uint64_t> get(Counter counter) const {
    return known_.has(counter) ? std::optional(values_[static_cast<size_t>(counter)]) : std::nullopt;
  }
  void set(Counter counter, uint64_t value) {
    values_[static_cast<size_t>(counter)] = value;
    known_.add(counter);
  }
  CounterSet known() const { return known_; }
  void forget(CounterSet counters) { known_.remove(counters); }

 private:
  std::array<uint64_t, kCounterCount> values_{};
  CounterSet known_;
};

}  // namespace ibscope
