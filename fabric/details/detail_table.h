#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "fabric/mad/attributes.h"

namespace ibscope {

// The optional PerfMgt attributes.
enum class DetailAttribute : uint8_t { kDiscards, kReceiveErrors, kVlWait, kSlTransmit, kSlReceive, kFec };

constexpr size_t kDetailAttributeCount = 6;
constexpr std::array<uint16_t, kDetailAttributeCount> kDetailAttributeIds{
    perf_attribute::kPortXmitDiscardDetails, perf_attribute::kPortRcvErrorDetails,
    perf_attribute::kPortVlXmitWaitCounters, perf_attribute::kPortXmitDataSl,
    perf_attribute::kPortRcvDataSl,          perf_attribute::kPortExtendedSpeedsCounters};
using DetailAttributeSet = std::bitset<kDetailAttributeCount>;

// PortExtendedSpeedsCounters has two layouts, and a reply does not say which it is in.
enum class FecLayout : uint8_t { kPlain, kReedSolomon };

// What tells the counters of an array apart.
enum class DetailIndex : uint8_t { kNone, kReason, kVl, kSl, kLane };

// A counter, or an array of counters, in one of the attributes.
struct DetailField {
  DetailAttribute attribute;
  std::optional<FecLayout> layout;  // If it is only in one.
  uint8_t offset;
  uint8_t bytes;  // Of each counter.
  uint8_t count;
  DetailIndex index;
  std::string_view name;  // Of the metric, between "infiniband_port_" and the unit.
  std::string_view unit;
  uint8_t scale;  // Metric units for each count.
  std::string_view help;
  std::span<const std::string_view> reasons = {};
};

// One counter of a port.
struct DetailSlot {
  const DetailField* field = nullptr;
  uint8_t position = 0;

  uint64_t maximum() const { return (uint64_t{1} << (8 * field->bytes)) - 1; }
  uint64_t decode(Bytes data) const;
  // "head_of_queue_lifetime" or "3"; empty unless the field is an array.
  std::string index_text() const;
  // The counter's name in the state file. It is unique, and must not change.
  std::string key() const;
};

constexpr size_t kDetailSlotCount = 111;
using DetailSlotSet = std::bitset<kDetailSlotCount>;

const std::array<DetailSlot, kDetailSlotCount>& detail_slots();

// The counters in a reply. `layout` and `lanes` matter only to kFec.
DetailSlotSet slots_of(DetailAttribute attribute, FecLayout layout = FecLayout::kPlain, unsigned lanes = 0);

// Returns nothing if the port does not report its FEC mode, or if the mode's layout is not known.
std::optional<FecLayout> decode_fec_layout(Bytes port_info_extended);

}  // namespace ibscope
