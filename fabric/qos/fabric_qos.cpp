#include "fabric/qos/fabric_qos.h"

#include <algorithm>
#include <map>
#include <set>

namespace ibscope {

std::vector<QosOutlier> qos_outliers(const Topology& topology, const FabricQos& qos) {
  using PortsByProfile = std::map<uint32_t, std::vector<size_t>>;
  struct Kind {
    size_t ports = 0;
    PortsByProfile by_profile;
  };
  std::map<std::pair<NodeKind, NodeKind>, Kind> kinds;
  for (size_t port = 0; port < topology.ports().size(); ++port) {
    const std::optional<size_t> peer = topology.peer_of(port);
    const std::optional<uint32_t> profile = qos.profile_of_port[port];
    if (peer && profile && topology.ports()[port].state == PortState::kActive) {
      Kind& kind = kinds[{topology.node_of(port).kind, topology.node_of(*peer).kind}];
      ++kind.ports;
      kind.by_profile[*profile].push_back(port);
    }
  }

  std::vector<QosOutlier> outliers;
  for (auto& [ends, kind] : kinds) {
    const auto usual =
        std::find_if(kind.by_profile.begin(), kind.by_profile.end(),
                     [all = kind.ports](const auto& profile) { return 2 * profile.second.size() > all; });
    if (usual == kind.by_profile.end()) {
      continue;
    }
    usual->second.clear();
    for (const auto& [profile, ports] : kind.by_profile) {
      for (const size_t port : ports) {
        outliers.push_back({port, usual->first});
      }
    }
  }
  return outliers;
}

std::optional<unsigned> QosReading::virtual_lanes_of(PortId id) const {
  const std::optional<size_t> port = topology->find_port(id);
  const std::optional<uint32_t> index = port ? qos->profile_of_port[*port] : std::nullopt;
  if (!index) {
    return std::nullopt;
  }
  const QosProfile& profile = qos->profiles[*index];
  std::set<uint8_t> lanes(profile.sl_to_vl.begin(), profile.sl_to_vl.end());
  for (const SlToVl& row : profile.other_sl_to_vl) {
    lanes.insert(row.begin(), row.end());
  }
  return std::distance(lanes.begin(), lanes.lower_bound(profile.operational_vls));
}

bool has_qos_settings(const Topology& topology, size_t port) {
  return topology.is_pollable(port) && topology.ports()[port].link != LinkStatus::kDown;
}

}  // namespace ibscope
