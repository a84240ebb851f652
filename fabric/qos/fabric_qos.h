#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "fabric/model/topology.h"
#include "fabric/qos/qos_profile.h"

namespace ibscope {

// The QoS settings of a whole fabric.
struct FabricQos {
  std::vector<QosProfile> profiles;  // Without duplicates.
  // For each port of the topology, an index into `profiles`; nothing unless all its settings were read.
  std::vector<std::optional<uint32_t>> profile_of_port;
  // For each port, how many data VLs it supports (VLCap); 0 if that was not read.
  std::vector<uint8_t> supported_vls = {};
};

// The qos collector's result.
struct QosReading {
  std::shared_ptr<const Topology> topology;
  std::shared_ptr<const FabricQos> qos;

  // Returns how many virtual lanes the port's service levels map to, if its settings were read.
  std::optional<unsigned> virtual_lanes_of(PortId id) const;
};

// Whether a subnet manager has set this port up, so that there is something to read.
bool has_qos_settings(const Topology& topology, size_t port);

}  // namespace ibscope
