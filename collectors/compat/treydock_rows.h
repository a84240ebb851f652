#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "fabric/model/topology.h"
#include "metrics/labels.h"

namespace ibscope::collectors {

// Labels, each with the index of the topology's port from which its values come.
struct PortRows {
  metrics::LabelRows labels;
  std::vector<uint32_t> ports;
};

// The switches or the adapters, as treydock's exporter finds them in the output of `ibnetdiscover --ports`.
// That exporter counts each port GUID as a device: a switch, or as a rule one port of an adapter.
struct TreydockRows {
  std::string_view kind;  // "switch" or "hca": in the metrics' names, and the label with the device's name.
  PortRows infos = {};    // guid, name and lid, for each device.
  PortRows ports = {};    // guid and port, for each linked port.
  PortRows uplinks = {};  // guid, port, name and the far end, for each port with a known peer.
  PortRows devices = {};  // guid alone, for each device.
};

TreydockRows treydock_switches(const Topology& topology);
TreydockRows treydock_adapters(const Topology& topology);

}  // namespace ibscope::collectors
