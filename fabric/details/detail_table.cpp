#include "fabric/details/detail_table.h"

namespace ibscope {
namespace detail_table {
namespace {

using enum DetailAttribute;
using enum DetailIndex;
using enum FecLayout;

constexpr std::array<std::string_view, 4> kDiscardReasons{"inactive", "neighbor_mtu", "switch_lifetime",
                                                          "head_of_queue_lifetime"};
constexpr std::array<std::string_view, 6> kReceiveErrorReasons{
    "local_physical", "malformed_packet", "buffer_overrun", "dlid_mapping", "vl_mapping", "looping"};

// clang-format off
constexpr std::array<DetailField, 14> kFields{{
    {kDiscards, {}, 4, 2, 4, kReason, "transmit_discard_details", "", 1,
     "Outbound packets discarded, by reason (PortXmitDiscardDetails).", kDiscardReasons},
    {kReceiveErrors, {}, 4, 2, 6, kReason, "receive_error_details", "", 1,
     "Inbound packets with errors, by reason (PortRcvErrorDetails).", kReceiveErrorReasons},
    {kVlWait, {}, 4, 2, 16, kVl, "vl_transmit_wait", "_ticks", 1,
     "Ticks in which the virtual lane had data to send and sent none (PortVLXmitWaitCounters)."},
    {kSlTransmit, {}, 4, 4, 16, kSl, "sl_transmit", "_bytes", 4,
     "Bytes sent on the service level (PortXmitDataSL times 4)."},
    {kSlReceive, {}, 4, 4, 16, kSl, "sl_receive", "_bytes", 4,
     "Bytes received on the service level (PortRcvDataSL times 4)."},
    {kFec, {}, 16, 2, 1, kNone, "sync_header_errors", "", 1,
     "Blocks with a bad sync header (SyncHeaderErrorCounter)."},
    {kFec, {}, 18, 2, 1, kNone, "unknown_blocks", "", 1,
     "Blocks of an unknown type (UnknownBlockCounter)."},
    {kFec, kPlain, 20, 2, 12, kLane, "lane_errors", "", 1,
     "Errors detected on the lane, without Reed-Solomon FEC (ErrorDetectionCounterLane)."},
    {kFec, kPlain, 44, 4, 12, kLane, "lane_fec_corrected_blocks", "", 1,
     "Blocks that Fire-code FEC corrected on the lane (FECCorrectableBlockCtrLane)."},
    {kFec, kPlain, 92, 4, 12, kLane, "lane_fec_uncorrectable_blocks", "", 1,
     "Blocks that Fire-code FEC could not correct on the lane (FECUncorrectableBlockCtrLane)."},
    {kFec, kReedSolomon, 44, 4, 12, kLane, "lane_fec_corrected_symbols", "", 1,
     "Symbols that Reed-Solomon FEC corrected on the lane (FECCorrectableSymbolCtrLane)."},
    {kFec, kReedSolomon, 140, 4, 1, kNone, "fec_corrected_blocks", "", 1,
     "Blocks that Reed-Solomon FEC corrected (PortFECCorrectableBlockCtr)."},
    {kFec, kReedSolomon, 144, 4, 1, kNone, "fec_uncorrectable_blocks", "", 1,
     "Blocks that Reed-Solomon FEC could not correct (PortFECUncorrectableBlockCtr)."},
    {kFec, kReedSolomon, 148, 4, 1, kNone, "fec_corrected_symbols", "", 1,
     "Symbols that Reed-Solomon FEC corrected (PortFECCorrectedSymbolCtr)."},
}};
// clang-format on

constexpr auto kSlots = [] {
  std::array<DetailSlot, kDetailSlotCount> slots{};
  size_t next = 0;
  for (const DetailField& field : kFields) {
    for (uint8_t position = 0; position < field.count; ++position) {
      slots.at(next++) = {&field, position};
    }
  }
  return slots;
}();
static_assert(kSlots.back().position + 1 == kSlots.back().field->count, "every slot is filled");

}  // namespace
}  // namespace detail_table

uint64_t DetailSlot::decode(Bytes data) const {
  const size_t offset = field->offset + size_t{position} * field->bytes;
  return field->bytes == 2 ? read_be<uint16_t>(data, offset) : read_be<uint32_t>(data, offset);
}

std::string DetailSlot::index_text() const {
  if (field->index == DetailIndex::kNone) {
    return {};
  }
  return field->reasons.empty() ? std::to_string(position) : std::string(field->reasons[position]);
}

std::string DetailSlot::key() const {
  return std::string(field->name) + (field->index == DetailIndex::kNone ? "" : "/") + index_text();
}

const std::array<DetailSlot, kDetailSlotCount>& detail_slots() {
  return detail_table::kSlots;
}

DetailSlotSet slots_of(DetailAttribute attribute, FecLayout layout, unsigned lanes) {
  DetailSlotSet slots;
  for (size_t slot = 0; slot < kDetailSlotCount; ++slot) {
    const auto& [field, position] = detail_slots()[slot];
    slots[slot] = field->attribute == attribute && field->layout.value_or(layout) == layout &&
                  (field->index != DetailIndex::kLane || position < lanes);
  }
  return slots;
}

std::optional<FecLayout> decode_fec_layout(Bytes port_info_extended) {
  constexpr uint32_t kTellsFecMode = 0x1;
  enum Mode : uint16_t { kNoFec = 0, kFireCode = 1, kReedSolomon528 = 2, kReedSolomon544 = 4 };
  if ((port_info_extended_field::kCapabilityMask.read(port_info_extended) & kTellsFecMode) == 0) {
    return std::nullopt;
  }
  switch (port_info_extended_field::kFecModeActive.read(port_info_extended)) {
    case kNoFec:
    case kFireCode:
      return FecLayout::kPlain;
    case kReedSolomon528:
    case kReedSolomon544:
      return FecLayout::kReedSolomon;
    default:
      return std::nullopt;
  }
}

}  // namespace ibscope
