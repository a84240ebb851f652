#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace ibscope {

using Guid = uint64_t;
using Lid = uint16_t;

constexpr uint32_t kMellanoxVendorId = 0x2c9;

// "0x" and 16 lower-case digits.
std::string format_guid(Guid guid);

// 0 is unassigned; from 0xC000 on are the multicast and permissive LIDs.
constexpr bool is_unicast(Lid lid) {
  return lid != 0 && lid < 0xC000;
}

// A switch's ports share one port GUID, so ports go by node GUID and number.
struct PortId {
  Guid guid = 0;
  uint8_t number = 0;

  auto operator<=>(const PortId&) const = default;
};

// "0x0002c903007b78b0/3"
std::string to_string(PortId id);
std::optional<PortId> parse_port_id(std::string_view text);

enum class NodeKind : uint8_t { kSwitch, kAdapter, kRouter, kAggregation };

std::string_view to_string(NodeKind kind);
std::optional<NodeKind> parse_node_kind(std::string_view name);

// An aggregation node is the SHARP engine inside a switch; it reports itself as an adapter.
NodeKind adapter_or_aggregation(uint32_t vendor_id, uint16_t device_id, std::string_view description);

// NodeDescription's bytes as text: up to the first NUL, printable and trimmed.
std::string clean_description(std::string_view bytes);

// Whether this is a default description, which an adapter has until its host has booted and named it.
bool is_factory_description(std::string_view description);

}  // namespace ibscope
