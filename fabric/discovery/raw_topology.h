#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "fabric/mad/smp_attributes.h"
#include "fabric/model/topology.h"

namespace ibscope {

// What a walk found, as the devices said it. The records go through a pipe as they are, so they have no
// padding and hold no M_Key.
struct RawTopology {
  struct NodeRecord {
    SmpData node_info{};
    SmpData description{};
    SmpData port0_info{};  // A switch's.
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
// Throws Error if the bytes are not a whole raw.
RawTopology parse_raw_topology(std::string_view bytes);

// Every node is kSeen, and every link kUp or kNone. Names are descriptions.
Topology to_topology(const RawTopology& raw);

}  // namespace ibscope
