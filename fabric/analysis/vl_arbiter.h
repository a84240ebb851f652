#pragma once

#include <string_view>

#include "fabric/qos/qos_profile.h"

// A model of the VL arbiter, which docs/qos.md describes.
namespace ibscope {

using VlShares = std::array<std::optional<double>, kVirtualLanes>;

// Each VL's share of the link when all have packets of one MTU waiting and credit to send them. Only
// operational data VLs that some SL maps to have a share.
VlShares vl_shares(const QosProfile& profile);

struct QosFinding {
  enum Kind : uint8_t { kVlStarved, kWeightBelowMtu, kSlDropped, kSlToVlVaries };

  Kind kind;
  std::optional<uint8_t> vl = {};

  std::string_view name() const;
  bool operator==(const QosFinding&) const = default;
};

std::vector<QosFinding> qos_findings(const QosProfile& profile);

}  // namespace ibscope
