#pragma once

#include <array>
#include <compare>
#include <optional>
#include <string>
#include <vector>

#include "fabric/mad/wire.h"

namespace ibscope {

constexpr size_t kServiceLevels = 16;
constexpr size_t kVirtualLanes = 16;  // VL15 carries no data: an SL that is mapped to it is dropped.
constexpr size_t kArbitrationBlockEntries = 32;
constexpr uint8_t kNoHighLimit = 255;

using SlToVl = std::array<uint8_t, kServiceLevels>;

SlToVl decode_sl_to_vl(Bytes data);

struct ArbitrationEntry {
  uint8_t vl = 0;
  uint8_t weight = 0;  // In units of 64 bytes.

  auto operator<=>(const ArbitrationEntry&) const = default;
};

// A VL arbitration table without its entries of weight 0, so that tables which differ only in their padding
// are equal.
using ArbitrationTable = std::vector<ArbitrationEntry>;

// Appends the first `entries` of one block.
void decode_arbitration_block(Bytes data, size_t entries, ArbitrationTable& table);

// The part of PortInfo that bears on QoS. The M_Key beside it is never read.
struct PortQosInfo {
  bool linked = false;
  bool has_sl_mapping = false;  // Not valid on a switch's external ports.
  uint8_t supported_vls = 0;
  uint8_t operational_vls = 0;
  uint16_t mtu = 0;
  uint8_t high_limit = 0;
  uint8_t high_entries = 0;
  uint8_t low_entries = 0;
  uint8_t head_of_queue_code = 0;

  // Nothing if a field holds a reserved value.
  static std::optional<PortQosInfo> decode(Bytes port_info);
};

// Returns infinity if packets may wait for ever.
double head_of_queue_seconds(uint8_t code);

// The settings that decide how a port shares its link.
struct QosProfile {
  SlToVl sl_to_vl{};
  std::vector<SlToVl> other_sl_to_vl = {};  // Where a switch maps some input ports differently. Sorted.
  bool has_arbiter = true;                  // A port with a single data VL needs no tables.
  ArbitrationTable high = {};
  ArbitrationTable low = {};
  uint8_t high_limit = 0;
  uint8_t operational_vls = 1;
  uint16_t mtu = 256;
  std::optional<uint8_t> head_of_queue_code = {};  // Adapters have none.

  // A hash of the settings. Dashboards and alert silences refer to it, so the algorithm must never change.
  std::string id() const;

  auto operator<=>(const QosProfile&) const = default;
};

}  // namespace ibscope
