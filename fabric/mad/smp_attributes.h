#pragma once

#include <optional>

#include "fabric/mad/attributes.h"
#include "fabric/model/topology.h"

namespace ibscope {

constexpr size_t kSmpDataBytes = 64;
using SmpData = std::array<uint8_t, kSmpDataBytes>;

struct NodeInfo {
  enum Type : uint8_t { kAdapter = 1, kSwitch = 2, kRouter = 3 };

  uint8_t type = 0;
  uint8_t port_count = 0;
  Guid node_guid = 0;
  Guid port_guid = 0;
  uint16_t device_id = 0;
  uint8_t arrival_port = 0;
  uint32_t vendor_id = 0;

  static NodeInfo decode(Bytes data);
};

// PortInfo's two capability masks. On a switch, only port 0's are valid.
struct PortCapabilities {
  uint32_t mask = 0;
  uint16_t mask2 = 0;

  static PortCapabilities decode(Bytes port_info);
  bool runs_subnet_manager() const { return (mask & port_capability::kIsSm) != 0; }
};

// The link's part of PortInfo.
struct PortLinkInfo {
  Lid lid = 0;
  uint8_t lmc = 0;
  PortState state = PortState::kUnknown;
  bool physically_up = false;
  std::optional<LinkRate> rate = {};
  EnabledRates enabled = {};

  // `mellanox_info` is Mellanox's ExtendedPortInfo, which alone tells FDR10 from QDR; all zero if not read.
  static PortLinkInfo decode(Bytes port_info, PortCapabilities capabilities, Bytes mellanox_info);
};

}  // namespace ibscope
