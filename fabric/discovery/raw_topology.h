#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "fabric/mad/smp_attributes.h"
#include "fabric/model/topology.h"

namespace ibscope {

// What a walk found, as the devices reported it. The records go through a pipe as raw bytes, so they have no
// padding and hold no M_Key.
struct RawTopology {
  struct NodeRecord {
    SmpData node_info{};
    SmpData description{};
    SmpData port0_info{};  // Only for a switch.
  };

  struct PortRecord {
    Guid node_guid = 0;
    Guid port_guid = 0;
    Guid peer_guid = 0;
    uint32_t number = 0;
    uint32_t peer_number = 0;  // 0 if no peer was found.
    SmpData port_info{};
    SmpData mellanox_info{};
  };

  std::vector<NodeRecord> nodes;
  std::vector<PortRecord> ports;
  std::vector<Guid> duplicate_guids;
};

std::string serialize(const RawTopology& raw);
// Throws Error unless the bytes are exactly one serialized RawTopology.
RawTopology parse_raw_topology(std::string_view bytes);

// In the result every node is kSeen and named by its description, and every link is kUp or kNone.
Topology to_topology(const RawTopology& raw);

}  // namespace ibscope
