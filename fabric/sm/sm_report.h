#pragma once

#include <optional>
#include <vector>

#include "fabric/model/topology.h"
#include "fabric/sm/sm_info.h"

namespace ibscope {

struct SubnetManager {
  PortId id;  // Port 0 on a switch.
  Lid lid = 0;
  std::optional<bool> up = {};  // Unknown if its node may be there, but cannot be asked.
  std::optional<SmInfo> info = {};
};

// The sm collector's result.
struct SmReport {
  std::vector<SubnetManager> managers;
  std::optional<size_t> masters;  // Unknown if none was found, but one may be hidden from us.
  uint64_t master_changes = 0;
  bool topology_suspect = false;
};

}  // namespace ibscope
