#pragma once

#include <optional>
#include <string_view>

#include "fabric/mad/attributes.h"
#include "fabric/model/identity.h"

namespace ibscope {

enum class SmState : uint8_t { kInactive, kDiscovering, kStandby, kMaster };

constexpr std::array<std::string_view, 4> kSmStateNames{"inactive", "discovering", "standby", "master"};

// What a subnet manager says of itself. The SM_Key beside it is never read.
struct SmInfo {
  Guid port_guid = 0;
  uint32_t activity = 0;
  uint8_t priority = 0;
  std::optional<SmState> state = {};  // Nothing for a reserved value.

  static SmInfo decode(Bytes data) {
    const unsigned state = sm_info_field::kState.read(data);
    return {
        .port_guid = sm_info_field::kGuid.read(data),
        .activity = sm_info_field::kActCount.read(data),
        .priority = sm_info_field::kPriority.read(data),
        .state = state < kSmStateNames.size() ? std::optional(static_cast<SmState>(state)) : std::nullopt};
  }
};

// The LID of the subnet manager that last set the port up.
inline Lid decode_master_sm_lid(Bytes port_info) {
  return port_info_field::kMasterSmLid.read(port_info);
}

}  // namespace ibscope
