#include "fabric/qos/drift.h"

#include <algorithm>
#include <map>
#include <set>

namespace ibscope {
namespace {

constexpr uint8_t kDroppingVl = kVirtualLanes - 1;
// Only a group's commonest profiles are tried as its standard, which bounds the work.
constexpr size_t kMaxStandardsTried = 32;

// Ports with one profile, on links that support equally many VLs.
struct AlikePorts {
  uint32_t profile = 0;
  uint8_t link_vls = 0;
  std::vector<size_t> ports;
};

// The lower VLCap of the link's two ends. An end that was not read may be what limits the operational VLs.
uint8_t vls_of_link(const FabricQos& qos, size_t port, size_t peer, const QosProfile& profile) {
  const auto supported = [&](size_t end) {
    const bool known = end < qos.supported_vls.size() && qos.supported_vls[end] != 0;
    return known ? qos.supported_vls[end] : profile.operational_vls;
  };
  return std::min(supported(port), supported(peer));
}

// Returns the SL2VL rows as OpenSM writes them to a port with this many VLs.
std::set<SlToVl> folded_rows(const QosProfile& profile, uint8_t vls) {
  std::vector<SlToVl> rows = profile.other_sl_to_vl;
  rows.push_back(profile.sl_to_vl);
  for (SlToVl& row : rows) {
    for (uint8_t& vl : row) {
      vl = vl == kDroppingVl ? vl : vl % vls;
    }
  }
  return {rows.begin(), rows.end()};
}

// OpenSM folds the entries of the other VLs into those in use. Tables that it leaves alone keep or lack them.
bool is_table_for_fewer_vls(ArbitrationTable table, const ArbitrationTable& standard, uint8_t vls) {
  ArbitrationTable folded = standard;
  for (ArbitrationEntry& entry : folded) {
    entry.vl %= vls;
  }
  ArbitrationTable in_use = standard;
  const auto is_unused = [vls](ArbitrationEntry entry) { return entry.vl >= vls; };
  std::erase_if(in_use, is_unused);
  std::erase_if(table, is_unused);
  return table == folded || table == in_use;
}

// Whether `profile` is what `standard` becomes on a link that supports only `vls`.
bool follows_from(const QosProfile& profile, const QosProfile& standard, uint8_t vls) {
  if (vls >= standard.operational_vls || profile.operational_vls != vls) {
    return profile == standard;
  }
  const std::set<SlToVl> rows = folded_rows(profile, kDroppingVl);
  const bool maps_alike = rows == folded_rows(standard, vls) || rows == folded_rows(standard, kDroppingVl);
  // A single VL has nothing to arbitrate.
  const bool arbitrates_alike = vls == 1 || (profile.high_limit == standard.high_limit &&
                                             is_table_for_fewer_vls(profile.high, standard.high, vls) &&
                                             is_table_for_fewer_vls(profile.low, standard.low, vls));
  return maps_alike && arbitrates_alike && profile.mtu == standard.mtu &&
         profile.head_of_queue_code == standard.head_of_queue_code;
}

// Returns the profiles that explain the most ports, if that is more than half. There are several if they
// differ only in VLs that most links lack.
std::vector<uint32_t> standards_of(const std::vector<AlikePorts>& group, const FabricQos& qos) {
  std::vector<uint32_t> standards;
  size_t most = 0;
  size_t all = 0;
  for (size_t tried = 0; tried < group.size(); ++tried) {
    all += group[tried].ports.size();
    if (tried >= kMaxStandardsTried) {
      continue;
    }
    size_t explained = 0;
    for (const AlikePorts& alike : group) {
      if (follows_from(qos.profiles[alike.profile], qos.profiles[group[tried].profile], alike.link_vls)) {
        explained += alike.ports.size();
      }
    }
    if (explained > most) {
      most = explained;
      standards.clear();
    }
    if (explained == most) {
      standards.push_back(group[tried].profile);
    }
  }
  return 2 * most > all ? standards : std::vector<uint32_t>();
}

void add_outliers(std::vector<AlikePorts>& group, const FabricQos& qos, std::vector<QosOutlier>& outliers) {
  std::stable_sort(group.begin(), group.end(), [](const AlikePorts& one, const AlikePorts& other) {
    return one.ports.size() > other.ports.size();
  });
  const std::vector<uint32_t> standards = standards_of(group, qos);
  if (standards.empty()) {
    return;
  }
  const auto is_standard = [&](const AlikePorts& alike) {
    return std::any_of(standards.begin(), standards.end(), [&](uint32_t standard) {
      return follows_from(qos.profiles[alike.profile], qos.profiles[standard], alike.link_vls);
    });
  };
  // An outlier is best compared with a port whose link supports as many VLs as its own.
  std::map<uint8_t, uint32_t> usual_by_vls;
  for (const AlikePorts& alike : group) {
    if (is_standard(alike)) {
      usual_by_vls.try_emplace(alike.link_vls, alike.profile);
    }
  }
  for (const AlikePorts& alike : group) {
    if (!is_standard(alike)) {
      const uint32_t usual = usual_by_vls.try_emplace(alike.link_vls, standards.front()).first->second;
      for (const size_t port : alike.ports) {
        outliers.push_back({port, usual});
      }
    }
  }
}

}  // namespace

std::vector<QosOutlier> qos_outliers(const Topology& topology, const FabricQos& qos) {
  using Ends = std::pair<NodeKind, NodeKind>;
  std::map<Ends, std::map<std::pair<uint32_t, uint8_t>, std::vector<size_t>>> ports_by_ends;
  for (size_t port = 0; port < topology.ports().size(); ++port) {
    const std::optional<size_t> peer = topology.peer_of(port);
    const std::optional<uint32_t> profile = qos.profile_of_port[port];
    if (peer && profile && topology.ports()[port].state == PortState::kActive) {
      const Ends ends{topology.node_of(port).kind, topology.node_of(*peer).kind};
      ports_by_ends[ends][{*profile, vls_of_link(qos, port, *peer, qos.profiles[*profile])}].push_back(port);
    }
  }
  std::vector<QosOutlier> outliers;
  for (auto& [ends, by_settings] : ports_by_ends) {
    std::vector<AlikePorts> group;
    group.reserve(by_settings.size());
    for (auto& [settings, ports] : by_settings) {
      group.push_back({settings.first, settings.second, std::move(ports)});
    }
    add_outliers(group, qos, outliers);
  }
  return outliers;
}

}  // namespace ibscope
