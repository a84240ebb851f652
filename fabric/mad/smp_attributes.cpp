#include "fabric/mad/smp_attributes.h"

#include <bit>

namespace ibscope {
namespace {

constexpr uint8_t kPhysicalLinkUp = 5;
constexpr uint8_t kPhysicalErrorRecovery = 6;

// What each bit of a PortInfo field stands for, lowest first.
constexpr std::array<uint8_t, 5> kLanes{1, 4, 8, 12, 2};
constexpr std::array kBaseSpeeds{Speed::kSdr, Speed::kDdr, Speed::kQdr};
constexpr std::array kExtendedSpeeds{Speed::kFdr, Speed::kEdr, Speed::kHdr, Speed::kNdr};
constexpr std::array kExtendedSpeeds2{Speed::kXdr};
constexpr std::array kMellanoxSpeeds{Speed::kFdr10};

template <typename T, size_t kCount>
std::optional<T> one_of(unsigned field, const std::array<T, kCount>& meanings) {
  const auto bit = static_cast<size_t>(std::countr_zero(field));
  return std::has_single_bit(field) && bit < kCount ? std::optional(meanings.at(bit)) : std::nullopt;
}

template <typename T, size_t kCount>
unsigned mask_of(unsigned field, const std::array<T, kCount>& meanings) {
  unsigned mask = 0;
  for (size_t bit = 0; bit < kCount; ++bit) {
    mask |= (field >> bit & 1U) << static_cast<unsigned>(meanings.at(bit));
  }
  return mask;
}

struct SpeedFields {
  unsigned base = 0;
  unsigned extended = 0;
  unsigned extended2 = 0;
  unsigned mellanox = 0;

  SpeedFields valid_under(PortCapabilities capabilities) const {
    const bool has_extended = (capabilities.mask & port_capability::kExtendedSpeeds) != 0;
    const bool has_extended2 = has_extended && (capabilities.mask & port_capability::kMask2) != 0 &&
                               (capabilities.mask2 & port_capability::kExtendedSpeeds2InMask2) != 0;
    return {base, has_extended ? extended : 0, has_extended2 ? extended2 : 0, mellanox};
  }
};

// A newer field overrides the older ones, even when its value is one that we do not know.
std::optional<Speed> active_speed(const SpeedFields& active) {
  if (active.extended2 != 0) {
    return one_of(active.extended2, kExtendedSpeeds2);
  }
  if (active.extended != 0) {
    return one_of(active.extended, kExtendedSpeeds);
  }
  const std::optional<Speed> base = one_of(active.base, kBaseSpeeds);
  return base == Speed::kQdr && (active.mellanox & 1U) != 0 ? Speed::kFdr10 : base;
}

unsigned speed_mask(const SpeedFields& fields) {
  return mask_of(fields.base, kBaseSpeeds) | mask_of(fields.extended, kExtendedSpeeds) |
         mask_of(fields.extended2, kExtendedSpeeds2) | mask_of(fields.mellanox, kMellanoxSpeeds);
}

}  // namespace

NodeInfo NodeInfo::decode(Bytes data) {
  namespace field = node_info_field;
  return {.type = field::kNodeType.read(data),
          .port_count = field::kNumPorts.read(data),
          .node_guid = field::kNodeGuid.read(data),
          .port_guid = field::kPortGuid.read(data),
          .device_id = field::kDeviceId.read(data),
          .arrival_port = field::kLocalPortNum.read(data),
          .vendor_id = field::kVendorId.read(data)};
}

PortCapabilities PortCapabilities::decode(Bytes port_info) {
  return {port_info_field::kCapabilityMask.read(port_info),
          port_info_field::kCapabilityMask2.read(port_info)};
}

PortLinkInfo PortLinkInfo::decode(Bytes port_info, PortCapabilities capabilities, Bytes mellanox_info) {
  namespace field = port_info_field;
  namespace mellanox = mellanox_port_info_field;
  const SpeedFields active{field::kSpeedActive.read(port_info), field::kSpeedExtActive.read(port_info),
                           field::kSpeedExt2Active.read(port_info),
                           mellanox::kSpeedActive.read(mellanox_info)};
  const SpeedFields enabled{field::kSpeedEnabled.read(port_info), field::kSpeedExtEnabled.read(port_info),
                            field::kSpeedExt2Enabled.read(port_info),
                            mellanox::kSpeedEnabled.read(mellanox_info)};
  const SpeedFields supported{
      field::kSpeedSupported.read(port_info), field::kSpeedExtSupported.read(port_info),
      field::kSpeedExt2Supported.read(port_info), mellanox::kSpeedSupported.read(mellanox_info)};
  const auto state = static_cast<PortState>(field::kState.read(port_info));
  const uint8_t physical = field::kPhysicalState.read(port_info);

  PortLinkInfo info;
  info.lid = field::kLid.read(port_info);
  info.lmc = field::kLmc.read(port_info);
  info.state = state <= PortState::kActive ? state : PortState::kUnknown;
  info.physically_up =
      info.state > PortState::kDown || physical == kPhysicalLinkUp || physical == kPhysicalErrorRecovery;
  const std::optional<Speed> speed = active_speed(active.valid_under(capabilities));
  const std::optional<uint8_t> lanes = one_of(field::kWidthActive.read(port_info), kLanes);
  if (info.physically_up && speed && lanes) {
    info.rate = LinkRate{*speed, *lanes};
  }
  // An "enabled" field may hold all ones, meaning whatever is supported, so it is masked with "supported".
  info.enabled.speeds = static_cast<uint16_t>(speed_mask(enabled.valid_under(capabilities)) &
                                              speed_mask(supported.valid_under(capabilities)));
  info.enabled.widths = static_cast<uint16_t>(mask_of(
      unsigned{field::kWidthEnabled.read(port_info)} & field::kWidthSupported.read(port_info), kLanes));
  return info;
}

}  // namespace ibscope
